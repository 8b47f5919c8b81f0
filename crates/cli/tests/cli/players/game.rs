//! A game whose rules write saved fields when told to, and what a seated player sees of it.

use tickroom_engine::schema::columns::seat;
use tickroom_engine::{KindId, Rows};

use crate::support::Scratch;
use crate::survival::{Guest, Site};

pub const SECRET: &str = "0123456789abcdef0123456789abcdef";
pub const PERSISTENT: &str = "lifetime: 'persistent'";
pub const RECORDS: &str = "rounds: { breakSeconds: 0.1 }, records: { keep: 3 }";
pub const POT: u32 = 1000;

#[derive(Clone, Copy)]
pub enum Act {
    Earn = 1,
    /// Each tick from now on moves this much gold between the pot and the seats, and among those.
    Shuffle = 2,
    FillEveryType = 3,
    /// Ends the round with this score.
    Finish = 4,
    /// Each tick from now on gives the seat this much gold, which `minted` counts.
    Mint = 5,
}

const FIELDS: &str = "
  shared: { pot: f.u32({ init: 1000 }), shuffle: f.u32(), moves: f.u32() },
  commands: { act: { what: f.u32(), amount: f.u32() } },
  seat: {
    acts: f.u32(), found: f.u32(), intact: f.bit(), rate: f.u32(), minted: f.u32(),
    score: f.u32({ score: true }),
    gold: f.u32({ saved: true }), exits: f.u32({ saved: true }),
    small: f.i8({ saved: true }), fix: f.fix({ saved: true }), float: f.f32({ saved: true }),
    angle: f.angle({ saved: true }), flag: f.bit({ saved: true, init: true }),
    spot: f.vec({ saved: true }), aim: f.dir3({ saved: true }), motto: f.text(9, { saved: true }),
    hat: f.oneOf(['cap', 'fez'], { saved: true }),
    deck: f.list(f.struct({ id: f.u8(), tags: f.list(f.text(4), 2) }), 3, { saved: true }),
    bag: f.map(f.struct({ count: f.u16(), note: f.text(4) }), 3, { saved: true }),
    pet: f.struct({ name: f.text(4), age: f.u8() }, { saved: true }),
  },";

const RULES: &str = "import { game } from './game';
export default game.rules({
  join(seat) {
    seat.found = seat.gold;
    seat.intact = seat.small === -5 && seat.fix === 1.234 && seat.float === Math.fround(0.1) &&
      Math.abs(seat.angle + 2) < 0.001 && !seat.flag && seat.spot.y === -2.5 && seat.aim.z === -1 &&
      seat.motto === '愛 \"🙂' && seat.hat === 'fez' && seat.deck[0].tags[1] === 'bc' &&
      seat.deck[1].id === 2 && seat.bag.get('ore').note === 'raw' && seat.pet.age === 3;
  },
  leave(seat) { seat.exits += 1; },
  commands: {
    act(seat, { what, amount }, world) {
      seat.acts += 1;
      if (what === 1) seat.gold += amount;
      if (what === 2) world.shared.shuffle = amount;
      if (what === 3) {
        seat.small = -5; seat.fix = 1.234; seat.float = 0.1; seat.angle = -2; seat.flag = false;
        seat.spot = { x: 1, y: -2.5 }; seat.aim = { x: 0, y: 0, z: -1 };
        seat.motto = '愛 \"🙂'; seat.hat = 'fez'; seat.pet = { name: 'Rex', age: 3 };
        seat.deck = [{ id: 1, tags: ['a', 'bc'] }, { id: 2, tags: [] }];
        seat.bag.set('ore', { count: 7, note: 'raw' }); seat.bag.set('ash', { count: 1, note: '' });
      }
      if (what === 4) { seat.score = amount; world.finish(); }
      if (what === 5) seat.rate = amount;
    },
  },
  tick(world) {
    const amount = world.shared.shuffle;
    for (const seat of world.seats) {
      seat.gold += seat.rate;
      seat.minted += seat.rate;
      if (amount === 0) continue;
      const [roll, other] = [world.random(), world.pick(world.seats)];
      world.shared.moves += 1;
      if (roll < 0.5 && world.shared.pot >= amount) { world.shared.pot -= amount; seat.gold += amount; }
      else if (seat.gold < amount) continue;
      else if (roll < 0.75) { seat.gold -= amount; other.gold += amount; }
      else { seat.gold -= amount; world.shared.pot += amount; }
    }
  },
});
";

pub fn write_game(scratch: &Scratch, folder: &str, declarations: &[&str]) {
    let declarations: String = declarations.iter().map(|text| format!("{text}, ")).collect();
    let game = format!(
        "import {{ defineGame, f }} from 'tickroom';
        export const game = defineGame({{ seats: 4, tickRate: 60, {declarations} {FIELDS} }});"
    );
    scratch.write(&format!("{folder}/game.ts"), &game);
    scratch.write(&format!("{folder}/rules.ts"), RULES);
    scratch.write(&format!("{folder}/index.html"), "<!doctype html>");
}

pub fn serve(declarations: &[&str]) -> Site {
    let scratch = Scratch::new();
    write_game(&scratch, "dots", declarations);
    serve_folder(scratch)
}

pub fn serve_folder(scratch: Scratch) -> Site {
    serve_with_sign_in(scratch, &[])
}

pub fn serve_with_sign_in(scratch: Scratch, more: &[&'static str]) -> Site {
    scratch.write("secret", SECRET);
    let options = ["--jwt-issuer", "site", "--jwt-audience", "play", "--jwt-secret-file", "secret"];
    Site::run(scratch, "serve", &[&options, more].concat())
}

impl Guest {
    /// A number in this player's own seat, once they have been sent it.
    pub fn own(&self, field: &str) -> Option<u32> {
        let world = self.replica.world();
        let columns = &world.layout(KindId::SEAT).words;
        let index = columns.iter().position(|column| column.name.ends_with(field)).unwrap();
        Some(world.seat(self.replica.seat()?)?.row.words[index])
    }

    #[track_caller]
    pub fn field(&mut self, field: &str) -> u32 {
        self.until(|page| page.own(field).is_some());
        self.own(field).unwrap()
    }

    pub fn roster(&self) -> Vec<String> {
        let seats = self.replica.world().seats();
        seats.map(|(_, holder)| holder.row.lists[seat::NAME_LIST].to_text()).collect()
    }

    /// Returns once the rules have done it.
    #[track_caller]
    pub fn act(&mut self, act: Act, amount: u32) {
        let before = self.field("acts");
        let args = Rows { len: 1, words: vec![act as u32, amount], lists: Vec::new() };
        self.replica.command(0, &args);
        self.until(|page| page.own("acts") > Some(before));
    }
}
