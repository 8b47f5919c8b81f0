//! The options with which `serve` and `dev` give the built-in brain a model.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::{env, fs};

use clap::{Args, ValueEnum};
use miette::{IntoDiagnostic, Result, WrapErr, bail};
use tickroom_server::{Model, Provider};

use crate::data;
use crate::deploy::owner::{loopback_host, plain_url};
use crate::values::Discreet;

const KEY_VARIABLE: &str = "TICKROOM_AI_KEY";

#[derive(Clone, Copy, ValueEnum)]
enum Dialect {
    Openai,
    Anthropic,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "The built-in brain")]
#[group(id = "model", requires = "ai_model")]
pub struct Options {
    /// The model that drives companions and answers questions [default: none, so floors do]
    #[arg(long, value_name = "NAME")]
    ai_model: Option<String>,

    /// Whose API the endpoint speaks. Most local servers speak OpenAI's
    #[arg(long, value_name = "API", default_value = "openai")]
    ai_provider: Dialect,

    /// The endpoint, such as http://127.0.0.1:8080/v1 [default: the provider's own]
    #[arg(long, value_name = "URL", value_parser = Discreet(parse_endpoint))]
    ai_url: Option<String>,

    /// Read the API key from this file, in place of TICKROOM_AI_KEY
    #[arg(long, value_name = "FILE")]
    ai_key_file: Option<PathBuf>,

    /// The most tokens, in and out, that the server uses each day in UTC
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    ai_daily_tokens: u64,

    /// The most that it spends each day, at --ai-prices
    #[arg(long, value_name = "AMOUNT", value_parser = parse_amount, requires = "ai_prices")]
    ai_daily_cost: Option<f64>,

    /// Of a million tokens in and a million out, such as 1,5
    #[arg(long, value_name = "IN,OUT", value_parser = parse_prices)]
    ai_prices: Option<(f64, f64)>,

    /// The longest reply, with any reasoning
    #[arg(long, value_name = "N", default_value = "1024")]
    ai_reply_tokens: NonZeroU32,

    /// The most requests at once
    #[arg(long, value_name = "N", default_value = "16")]
    ai_calls: NonZeroUsize,
}

impl Options {
    /// `games` are the folders that are served.
    pub fn model(self, games: &[PathBuf]) -> Result<Option<Model>> {
        let Some(name) = self.ai_model else { return Ok(None) };
        let provider = match self.ai_provider {
            Dialect::Openai => Provider::OpenAi,
            Dialect::Anthropic => Provider::Anthropic,
        };
        let key = match &self.ai_key_file {
            Some(file) => {
                data::ensure_unserved("the API key", file, games)?;
                let read = fs::read_to_string(file).into_diagnostic();
                read.wrap_err(format!("cannot read the API key in {}", file.display()))?
            }
            None => env::var(KEY_VARIABLE).unwrap_or_default(),
        };
        let key = Some(key.trim_start_matches('\u{feff}').trim().to_owned())
            .filter(|key| !key.is_empty());
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            bail!("an API key is ASCII with no spaces, and has its file or variable to itself");
        }

        let url = self.ai_url.as_deref().unwrap_or(provider.usual_url());
        let uri = plain_url(url).expect("it was checked when it was parsed");
        if key.is_none() && (self.ai_url.is_none() || self.ai_key_file.is_some()) {
            bail!(
                help = format!("put it in {KEY_VARIABLE}, or name an --ai-key-file"),
                "there is no API key for {url}"
            );
        }
        if key.is_some() && uri.scheme_str() == Some("http") && !loopback_host(&uri) {
            bail!(
                help = "use https://, or a tunnel to 127.0.0.1",
                "plain HTTP would show the API key to anyone on the way to {url}"
            );
        }
        Ok(Some(Model {
            provider,
            url: url
                .trim_end_matches('/')
                .trim_end_matches("/chat/completions")
                .trim_end_matches("/messages")
                .into(),
            name,
            key,
            max_reply_tokens: self.ai_reply_tokens,
            max_calls: self.ai_calls,
            daily_tokens: self.ai_daily_tokens,
            daily_cost: self.ai_daily_cost,
            prices: self.ai_prices.unwrap_or_default(),
        }))
    }
}

fn parse_endpoint(text: &str) -> Result<String, String> {
    let hint = "--ai-url takes an http:// or https:// address with no password and no query";
    plain_url(text).map(|_| text.to_owned()).ok_or(hint.into())
}

fn parse_amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim().parse().ok().filter(|amount| (0.0..1e12).contains(amount));
    amount.ok_or("give a plain number, such as 2.5")
}

fn parse_prices(text: &str) -> Result<(f64, f64), &'static str> {
    let (input, output) = text.split_once(',').ok_or("give two prices, such as 0.25,2")?;
    Ok((parse_amount(input)?, parse_amount(output)?))
}
