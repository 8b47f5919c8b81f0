//! What a glTF scene becomes.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use super::{convert, folder, saved};
use crate::assert_has;

/// A unit square in a data URI, changed by `edits`: JSON pointers, and what to put at each.
/// Accessor 0 is its corners, 1 its two triangles, 2 its corners as quantised bytes with padding.
fn square(edits: Value) -> Result<Value, String> {
    let corners = [0_f32, 0., 0., 1., 0., 0., 0., 0., 1., 1., 0., 1.].map(f32::to_le_bytes);
    let small = [0, 0, 0, 9, 255, 0, 0, 9, 0, 0, 255, 9, 255, 0, 255, 9];
    let bytes = [corners.as_flattened(), &[0, 1, 2, 1, 3, 2, 0, 0], &small].concat();
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes));
    let mut document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "Floor", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 0, "componentType": 5121, "count": 6, "type": "SCALAR",
              "byteOffset": 48 },
            { "bufferView": 1, "componentType": 5121, "count": 4, "type": "VEC3",
              "normalized": true }
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 56 },
            { "buffer": 0, "byteOffset": 56, "byteLength": 16, "byteStride": 4 }
        ],
        "buffers": [{ "uri": uri, "byteLength": 72 }]
    });
    for (pointer, value) in edits.as_object().unwrap() {
        let pointer = pointer.replace("/primitive/", "/meshes/0/primitives/0/");
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        document.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    convert(folder(&[("a.gltf", document.to_string())]).path(), "a.gltf", 3)
}

fn mesh(edits: Value) -> Value {
    square(edits).unwrap()["meshes"][0].clone()
}

#[test]
fn a_level_as_blender_exported_it() {
    let map = convert(&saved(), "level.glb", 3).unwrap();
    assert_eq!(convert(&saved(), "my level.gltf", 3).unwrap(), map);
    assert_eq!(map["spots"], json!({ "start": [[-2, 1, -3], [2, 1, -3]] }));

    // A floor, two crates, the statue's stand-in and a lid. Blender gives a cube 24 vertices.
    let points = map["meshes"][0]["points"].as_array().unwrap();
    assert_eq!(points.len(), 4 + 3 * 8 + 4);
    assert_eq!(map["meshes"][0]["triangles"].as_array().unwrap().len(), 2 + 3 * 12 + 2);
    let (mirrored, raised_by_a_shape_key) = (json!([6, 2, -4.5]), json!([1, 5, 1]));
    for point in [json!([10, 0, -10]), json!([-5.5, 1.5, 0.5]), mirrored, raised_by_a_shape_key] {
        assert!(points.contains(&point), "{point} in {points:?}");
    }

    let zones = &map["zones"];
    let lava = json!({ "at": [-6, 1, -6], "size": [4, 2, 2], "rotation": [0, 0.5, 0] });
    assert_eq!(zones["lava"], json!({ "boxes": [lava] }));
    assert_eq!(zones["goal"]["boxes"][0]["size"], json!([4, 1, 2]));
    assert!((zones["aura"]["spheres"][0]["radius"].as_f64().unwrap() - 2.0).abs() < 1e-3);
    let hill = zones["hill"]["polygons"].as_array().unwrap();
    assert_eq!((hill.len(), &hill[0]["bottom"], &hill[0]["top"]), (4, &json!(0), &json!(3)));
}

#[test]
fn every_way_to_store_a_square_gives_the_same_one() {
    let expected = json!({
        "points": [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]],
        "triangles": [[0, 1, 2], [1, 3, 2]]
    });
    let sparse = json!({
        "count": 2,
        "indices": { "bufferView": 0, "byteOffset": 49, "componentType": 5121 },
        "values": { "bufferView": 0, "byteOffset": 12 }
    });
    for edits in [
        json!({}),
        json!({ "/primitive/indices": null, "/primitive/mode": 5 }),
        json!({ "/primitive/attributes/POSITION": 2,
                "/extensionsRequired": ["KHR_mesh_quantization"] }),
        json!({ "/primitive/extensions": { "KHR_draco_mesh_compression": {} } }),
        json!({ "/extensionsRequired": ["KHR_texture_basisu"],
                "/images": [{ "uri": "gone.ktx2" }] }),
        json!({ "/scenes/0/nodes": [0, 1], "/nodes": [{ "mesh": 0 }, { "mesh": 0 }] }),
    ] {
        assert_eq!(mesh(edits.clone()), expected, "{edits}");
    }

    let loose = mesh(json!({ "/primitive/indices": null }));
    assert_eq!(loose["triangles"], json!([[0, 1, 2]]));
    let fan = mesh(json!({ "/primitive/indices": null, "/primitive/mode": 6 }));
    assert_eq!(fan["points"], json!([[1, 0, 0], [0, 0, 1], [0, 0, 0], [1, 0, 1]]));
    assert_eq!(fan["triangles"], json!([[0, 1, 2], [1, 3, 2]]));

    // Corners 1 and 2 are given, and the others are zero, which leaves one triangle twice.
    let edits = json!({ "/accessors/0/bufferView": null, "/accessors/0/sparse": sparse });
    let points = json!([[0, 0, 0], [1, 0, 0], [0, 0, 1]]);
    assert_eq!(mesh(edits), json!({ "points": points, "triangles": [[0, 1, 2]] }));
}

#[test]
fn matrices_and_instances_place_a_mesh() {
    let matrix = [-2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1];
    let moved = mesh(json!({ "/nodes/0/matrix": matrix }));
    assert_eq!(moved["points"], json!([[5, 6, 7], [3, 6, 7], [5, 6, 8], [3, 6, 8]]));

    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let tiled = mesh(json!({ "/nodes/0/extensions": instancing }));
    let count = |key: &str| tiled[key].as_array().unwrap().len();
    assert_eq!((count("points"), count("triangles")), (9, 8));
}

#[test]
fn marks_pass_down_to_children() {
    let nodes = json!([
        { "name": "Props", "extras": { "Collides": false }, "children": [1, 2, 3, 4],
          "translation": [0, 1, 0] },
        { "name": "Rug", "mesh": 0 },
        { "name": "Shelf-col.004", "mesh": 0, "translation": [0, 1, 0] },
        { "name": "flag.002-spot", "mesh": 0, "translation": [3, 0, 0] },
        { "name": "Empty", "extras": { "spot": "flag" } }
    ]);
    let map = square(json!({ "/nodes": nodes })).unwrap();
    assert_eq!(map["meshes"][0]["points"], json!([[0, 2, 0], [1, 2, 0], [0, 2, 1], [1, 2, 1]]));
    assert_eq!(map["spots"], json!({ "flag": [[0, 1, 0], [3, 1, 0]] }));

    let open = square(json!({ "/scenes/0/extras": { "collides": 0 } })).unwrap();
    assert_eq!(open["meshes"], Value::Null);
}

#[test]
fn faults_are_named() {
    let compressed =
        |place: &str, name: &str| json!({ place: { name: {} }, "/extensionsRequired": [name] });
    let cases = [
        (compressed("/primitive/extensions", "KHR_draco_mesh_compression"), "with Draco; export"),
        (compressed("/bufferViews/0/extensions", "EXT_meshopt_compression"), "with meshopt"),
        (json!({ "/buffers/0/uri": "lost%20it.bin" }), r#"the buffer "lost it.bin" is missing"#),
        (json!({ "/buffers/0/uri": "https://example.com/a.bin" }), "outside the game's folder"),
        (json!({ "/buffers/0/uri": "data:;base64,AAAA" }), "buffer 0 is cut short: it has 3"),
        (json!({ "/accessors/0/count": 3 }), r#"a.gltf: the object "Floor": the index 3 is out"#),
        (json!({ "/accessors/0/count": 5 }), "reaches past the end of buffer view 0"),
        (json!({ "/accessors/0/type": "VEC2" }), "accessor 0 must be a VEC3"),
        (json!({ "/nodes/0/children": [0] }), "is its own ancestor"),
        (json!({ "/nodes/0/children": [7] }), "there is no node 7"),
        (json!({ "/nodes/0/mesh": 1 }), "there is no mesh 1"),
        (json!({ "/nodes/0/scale": [1e7, 1, 1] }), "not within 1000000 metres"),
        (json!({ "/nodes/0/name": "Floor-nocol" }), "nothing in the map is solid"),
        (json!({ "/nodes/0/name": "goal-zone" }), "it is flat"),
        (json!({ "/asset/version": "1.0" }), "this is not glTF 2.0"),
        (
            json!({ "/accessors/1/bufferView": null, "/accessors/1/count": u32::MAX }),
            "more than 500000 triangles",
        ),
    ];
    for (edits, expected) in cases {
        assert_has(&square(edits).unwrap_err(), &[expected]);
    }
    assert_has(&convert(&saved(), "level.glb", 2).unwrap_err(), &["`dimensions: 3`"]);
}

#[test]
fn a_damaged_glb_never_panics() {
    let (whole, dir) = (fs::read(saved().join("level.glb")).unwrap(), folder(&[("a.glb", "")]));
    let load = |bytes: &[u8]| {
        fs::write(dir.path().join("a.glb"), bytes).unwrap();
        convert(dir.path(), "a.glb", 3)
    };
    for length in (4..24).chain((24..whole.len()).step_by(499)) {
        assert_has(&load(&whole[..length]).unwrap_err(), &["the file is cut short"]);
    }
    // Another digit keeps the JSON valid, and so reaches the checks behind it.
    let digits = (0..whole.len()).filter(|&at| at < 20 || whole[at].is_ascii_digit());
    let refused = digits.step_by(3).filter(|&at| {
        let mut bytes = whole.clone();
        bytes[at] = b'9';
        load(&bytes).is_err()
    });
    assert!(refused.count() > 20);
}
