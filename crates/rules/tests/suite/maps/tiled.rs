//! What a Tiled map becomes.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use flate2::Compression;
use flate2::read::ZlibEncoder;
use serde_json::{Value, json};

use super::{convert, folder, saved, saved_text};
use crate::assert_has;

fn load(text: &str) -> Result<Value, String> {
    convert(folder(&[("a.tmx", text)]).path(), "a.tmx", 2)
}

/// A map of 16-pixel cells. Its gids are 1 a block, 2 a ramp, 3 a slab, 4 water and 5 a coin.
fn tmx(inside: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="4" height="2" tilewidth="16" tileheight="16">
        <tileset firstgid="1" source="terrain.tsx"/>{inside}</map>"#
    )
}

fn layer(name: &str, extra: &str, csv: &str) -> String {
    let data = format!(r#"<data encoding="csv">{csv}</data>"#);
    format!(r#"<layer name="{name}" width="4" height="2">{extra}{data}</layer>"#)
}

fn property(name: &str, value: &str) -> String {
    format!(r#"<properties><property name="{name}" value="{value}"/></properties>"#)
}

fn walls(objects: &str) -> Value {
    load(&tmx(&format!(r#"<objectgroup name="Collision Layer">{objects}</objectgroup>"#))).unwrap()
}

fn block(x: impl Into<Value>, y: impl Into<Value>, size: Value) -> Value {
    json!({ "at": [x.into(), y.into()], "size": size, "angle": 0 })
}

fn zlib(bytes: impl Read) -> String {
    let mut packed = Vec::new();
    ZlibEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed).unwrap();
    BASE64_STANDARD.encode(packed)
}

#[test]
fn a_level_as_tiled_saved_it() {
    let map = convert(&saved(), "./level.tmx", 2).unwrap();
    assert_eq!(map["bounds"], json!({ "min": [0, 0], "max": [12, 8] }));
    let turned = &map["boxes"][0];
    assert_eq!((&turned["at"], &turned["size"]), (&json!([8.741025, 1.716506]), &json!([2, 0.5])));
    assert!((turned["angle"].as_f64().unwrap() - 30_f64.to_radians()).abs() < 1e-12);
    assert_eq!(
        map["boxes"].as_array().unwrap()[1..],
        [
            block(1.5, 2.125, json!([3, 0.25])),
            block(6, 7, json!([12, 2])),
            // A tall tile with an offset, upright and flipped diagonally.
            block(9.4375, 4.125, json!([0.375, 1.25])),
            block(11.5, 4.0625, json!([1.25, 0.375])),
        ]
    );
    assert_eq!(map["circles"], json!([{ "at": [10.5, 1.5], "radius": 0.5 }]));
    assert_eq!(map["polylines"], json!([{ "points": [[4, 2], [5, 2], [5, 2.5]] }]));
    assert_eq!(map["spots"], json!({ "coin": [[3.5, 5.5]], "start": [[1.5, 5]] }));
    assert_eq!(map["zones"]["goal"], json!({ "boxes": [block(7.5, 5, json!([1, 2]))] }));
    assert_eq!(map["zones"]["water"], json!({ "boxes": [block(10, 5.5, json!([2, 1]))] }));

    // A ramp with each mix of flips, and then as an object that is flipped, stretched and turned.
    let ramps = map["polygons"].as_array().unwrap().iter().map(|ramp| &ramp["points"]);
    let expected = json!([
        [[0, 1], [1, 1], [1, 0.5]],
        [[2, 1], [1, 1], [1, 0.5]],
        [[2, 0], [3, 0], [3, 0.5]],
        [[4, 0], [3, 0], [3, 0.5]],
        [[5, 0], [5, 1], [4.5, 1]],
        [[5, 0], [5, 1], [5.5, 1]],
        [[7, 1], [7, 0], [6.5, 0]],
        [[7, 1], [7, 0], [7.5, 0]],
        [[4, 6], [4, 4], [4.5, 4]]
    ]);
    assert_eq!(Value::from_iter(ramps.cloned()), expected);
}

#[test]
fn every_way_to_save_it_gives_the_same_map() {
    let mut expected = convert(&saved(), "level.tmx", 2).unwrap();
    let (xml, json) = (saved_text("level.tmx"), saved_text("level.tmj"));
    let (before, rest) = xml.split_once(r#"<data encoding="csv">"#).unwrap();
    let (csv, after) = rest.split_once("</data>").unwrap();
    let gids = csv.split(',').map(|gid| gid.trim().parse::<u32>().unwrap());
    let bytes: Vec<_> = gids.clone().flat_map(u32::to_le_bytes).collect();
    let data =
        |attributes: &str, data: String| format!("{before}<data {attributes}>{data}</data>{after}");
    let template = r#"{ "type": "template",
        "tileset": { "firstgid": 3, "source": "../terrain.tsj" },
        "object": { "gid": 7, "width": 16, "height": 16 } }"#;

    let files = [
        ("a.tmj", json.clone()),
        ("export.json", json.replace("terrain.tsx", "terrain.tsj").replace("coin.tx", "t/coin.tj")),
        ("class.tmx", xml.replace("name=\"goal\"", "class=\"goal\"")),
        ("WINDOWS.TMX", format!("\u{feff}{}", xml.replace('\n', "\r\n"))),
        ("doctype.tmx", xml.replace("<map ", "<!DOCTYPE map SYSTEM \"map.dtd\">\n<map ")),
        ("tags.tmx", data("", gids.map(|gid| format!("<tile gid='{gid}'/>")).collect())),
        (
            "plain.tmx",
            data("encoding='base64'", format!("\n {}\n", BASE64_STANDARD.encode(&bytes))),
        ),
        ("zlib.tmx", data("encoding='base64' compression='zlib'", zlib(&bytes[..]))),
    ];
    let dir = folder(&[&files[..], &[("t/coin.tj", template.to_owned())]].concat());
    for (name, _) in &files {
        assert_eq!(convert(dir.path(), name, 2).unwrap(), expected, "{name}");
    }
    expected.as_object_mut().unwrap().remove("bounds");
    for zstd_then_gzip in ["infinite.tmx", "infinite.tmj"] {
        assert_eq!(convert(&saved(), zstd_then_gzip, 2).unwrap(), expected, "{zstd_then_gzip}");
    }
}

#[test]
fn tiles_merge_across_chunks_and_layers() {
    let chunk = |x| format!(r#"<chunk x="{x}" y="-1" width="2" height="1">1,1</chunk>"#);
    let layer = |xs: [i32; 2]| {
        format!(r#"<layer><data encoding="csv">{}</data></layer>"#, xs.map(chunk).concat())
    };
    let map = tmx(&(layer([0, -4]) + &layer([-2, -1]))).replace("<map ", "<map infinite='1' ");
    assert_eq!(load(&map).unwrap()["boxes"], json!([block(-1, -0.5, json!([6, 1]))]));
}

#[test]
fn layers_make_tiles_solid_a_backdrop_or_a_zone() {
    let layers = [
        layer("Walls 2", "", "5,5,0,0, 0,0,0,0"),
        layer("Wall art", "", "0,0,5,5, 0,0,0,0"),
        layer("Backdrop", &property("Collides", "false"), "0,0,0,0, 1,2,3,0"),
        layer("Mud", &property("zone", "slow"), "0,0,0,0, 0,0,1,5"),
        layer("Coins", &property("spot", "pickup"), "0,0,0,5, 2,0,0,0"),
    ];
    let map = load(&tmx(&layers.concat())).unwrap();
    assert_eq!(map["boxes"], json!([block(1, 0.5, json!([2, 1]))]));
    assert_eq!(map["polygons"], Value::Null);
    assert_eq!(map["zones"], json!({ "slow": { "boxes": [block(3, 1.5, json!([2, 1]))] } }));
    assert_eq!(map["spots"], json!({ "pickup": [[3.5, 0.5], [0.5, 1.5]] }));
}

#[test]
fn objects_become_the_nearest_shape() {
    let quarter = walls(r#"<object x="16" y="0" width="32" height="16" rotation="90"/>"#);
    assert_eq!(quarter["boxes"], json!([block(0.5, 1, json!([1, 2]))]));
    let thin = walls(r#"<object x="0" y="16" width="32"/>"#);
    assert_eq!(thin["polylines"], json!([{ "points": [[0, 1], [2, 1]] }]));
    let clicked = walls(r#"<object><polygon points="0,0 16,0 16,0 16,16 0,0"/></object>"#);
    assert_eq!(clicked["polygons"], json!([{ "points": [[0, 0], [1, 0], [1, 1]] }]));

    let outline = |tag: &str| -> Vec<[f64; 2]> {
        let map = walls(&format!(r#"<object width="64" height="32"><{tag}/></object>"#));
        serde_json::from_value(map["polygons"][0]["points"].clone()).unwrap()
    };
    let (ellipse, capsule) = (outline("ellipse"), outline("capsule"));
    assert_eq!((ellipse.len(), capsule.len()), (32, 34));
    let is_unit = |x: f64, y: f64| (x * x + y * y - 1.0).abs() < 1e-5;
    assert!(ellipse.iter().all(|[x, y]| is_unit((x - 2.0) / 2.0, y - 1.0)));
    assert!(capsule.iter().all(|[x, y]| is_unit(x - x.clamp(1.0, 3.0), y - 1.0)));
}

#[test]
fn objects_that_are_not_solid_are_zones_and_spots() {
    let objects = format!(
        r#"<objectgroup name="Spawns">
        <object type="wall" width="16" height="16"/>
        <object x="16" y="16"/>
        <object name="patrol" x="16"><polyline points="0,0 32,0"/></object>
        <object type="pit" width="32" height="32"><ellipse/></object>
        <object name="flag" width="32" height="16">{}</object>
        </objectgroup>"#,
        property("spot", "base")
    );
    let map = load(&tmx(&objects)).unwrap();
    assert_eq!(map["boxes"], json!([block(0.5, 0.5, json!([1, 1]))]));
    assert_eq!(map["zones"], json!({ "pit": { "circles": [{ "at": [1, 1], "radius": 1 }] } }));
    let spots = json!({ "Spawns": [[1, 1]], "patrol": [[1, 0], [3, 0]], "base": [[1, 0.5]] });
    assert_eq!(map["spots"], spots);
}

#[test]
fn a_tileset_says_how_its_tiles_are_placed() {
    let tileset = r#"<tileset firstgid="9" tilewidth="64" tileheight="32" objectalignment="center"
        tilerendersize="grid" fillmode="preserve-aspect-fit">
        <tile id="0"><objectgroup><object width="64" height="32"/></objectgroup></tile></tileset>
        <objectgroup><object gid="9" x="32" y="16" width="32" height="32"/></objectgroup>"#;
    let map = load(&tmx(&(tileset.to_owned() + &layer("", "", "9,0,0,0,0,0,0,0")))).unwrap();
    assert_eq!(map["boxes"], json!([block(2, 1, json!([2, 1])), block(0.5, 0.5, json!([1, 0.5]))]));
}

#[test]
fn the_maps_own_properties() {
    let with =
        |name, value, csv| load(&tmx(&(property(name, value) + &layer("", "", csv)))).unwrap();
    let scaled = with("pixelsPerMeter", "8", "1,0,0,0,0,0,0,0");
    assert_eq!(scaled["bounds"]["max"], json!([8, 4]));
    assert_eq!(scaled["boxes"], json!([block(1, 1, json!([2, 2]))]));
    assert_eq!(with("bounds", "false", "1,0,0,0,0,0,0,0")["bounds"], Value::Null);
    assert_eq!(with("collides", "false", "5,0,0,0,0,0,0,0")["boxes"], Value::Null);
}

#[test]
fn faults_are_named() {
    let level = saved_text("level.tmx");
    let packed = |size: u32, data: &str| {
        tmx(&format!(
            "<layer width='{size}' height='{size}'>
            <data encoding='base64' compression='zlib'>{data}</data></layer>"
        ))
    };
    let cases = [
        (level.replace("orthogonal", "isometric"), r#"a.tmx: the map is "isometric""#),
        (level.replace("orthogonal", "hexagonal"), "only orthogonal maps load"),
        (level.replace("terrain.tsx", "gone.tsx"), r#"the tileset "gone.tsx" is missing"#),
        (level.replace("terrain.tsx", "coin.tx"), "coin.tx:2:1: this is not a Tiled tileset"),
        (level.replace("x=\"128\"", "x=\"1,5\""), r#"a.tmx:27:4: `x` has "1,5""#),
        (String::new(), "a.tmx: the file is empty"),
        (level[..500].to_owned(), "this is not valid XML"),
        (tmx(&layer("Floor", "", "5,5,5,5,5,5,5,5")), "nothing in the map is solid"),
        (tmx(&layer("Floor", "", "1,1,1")), r#"the layer "Floor": its data has fewer than the 8"#),
        (tmx(&layer("", "", "1,x")), r#"its data has "x""#),
        (tmx(&layer("", &property("collides", "yes"), "")), r#"must be true or false, not "yes""#),
        (tmx(&property("pixelsPerMetre", "0")), "must be above 0"),
        (packed(2, "AAAA"), "cannot be unpacked"),
        (packed(2, &zlib(std::io::repeat(0).take(1 << 20))), "more than the 4 cells"),
        (packed(100_000, ""), "more than 32000000 cells"),
        (tmx(&("<group>".repeat(999) + &"</group>".repeat(999))), "nested more than 64 deep"),
        (
            tmx("<objectgroup name='Zones'><object id='3' width='9'/></objectgroup>"),
            r#"object 3 in the layer "Zones": it has no area"#,
        ),
    ];
    for (text, expected) in cases {
        assert_has(&load(&text).unwrap_err(), &[expected]);
    }
    assert_has(&convert(&saved(), "level.tmj", 3).unwrap_err(), &["a Tiled map is 2D"]);
    assert_has(&convert(&saved(), "terrain.tsx", 2).unwrap_err(), &["cannot be a game's map"]);
}
