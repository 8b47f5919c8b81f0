//! The options for a site's own sign-in.

use crate::support::{Player, Scratch};

const CLAIMS: &str = "--jwt-issuer site --jwt-audience play";

#[test]
fn serve_and_dev_start_only_with_whole_and_safe_options() {
    let scratch = Scratch::with_games(&["dots"]);
    scratch.write("secret", "0123456789abcdef0123456789abcdef\r\n");
    scratch.write("dots/secret", &scratch.read("secret"));
    scratch.write("short", "hunter2");
    for command in ["serve", "dev"] {
        let line = |options: &str| format!("{command} dots --listen 0 {options}");
        for (options, reason) in [
            (CLAIMS.into(), "--jwks"),
            ("--jwt-secret-file secret".into(), "--jwt-issuer"),
            ("--jwt-audience play".into(), "--jwt-issuer"),
            ("--jwt-issuer site --jwt-secret-file secret".into(), "--jwt-audience"),
            (format!("{CLAIMS} --jwt-secret-file secret --jwks secret"), "cannot be used with"),
            (format!("{CLAIMS} --jwt-secret-file short"), "shorter than 32 bytes"),
            (format!("{CLAIMS} --jwt-secret-file absent"), "the secret in absent"),
            (format!("{CLAIMS} --jwt-secret-file dots/secret"), "would be served"),
            (format!("{CLAIMS} --jwks short"), "not JSON"),
        ] {
            scratch.run(&line(&options).split(' ').collect::<Vec<_>>()).failed_with(reason);
        }
        let good = line(&format!("{CLAIMS} --jwt-secret-file secret"));
        let server = scratch.start(&good.split(' ').collect::<Vec<_>>());
        Player::join(&server.stdout.next_with("http://"));
    }
}
