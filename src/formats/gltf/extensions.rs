//! Which of the extensions that a glTF file requires can be honoured.

use serde_json::Value;

use super::compression;
use crate::Result;
use crate::error::require;

/// The starts of the names of extensions that leave nodes and their curves as they are. Motion
/// through a pointer is reported where it is found.
const HARMLESS: [&str; 13] = [
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_texture_",
    "KHR_xmp",
    "EXT_lights_",
    "EXT_mesh_",
    "EXT_texture_",
    "VRM",
    "MSFT_texture_",
];
/// The lists that say only how a model looks.
const APPEARANCE: [&str; 6] = ["meshes", "materials", "textures", "images", "samplers", "cameras"];

/// Refuses a document that requires an unknown extension, unless only its appearance uses that.
pub(super) fn check_required(json: &Value) -> Result<()> {
    let required = json["extensionsRequired"].as_array().into_iter().flatten();
    for name in required.filter_map(Value::as_str) {
        let is_known = compression::EXTENSIONS.contains(&name)
            || HARMLESS.iter().any(|start| name.starts_with(start));
        require!(
            is_known || is_only_appearance(json, name),
            "it requires the extension {name:?}, which afterswing cannot read; export it without"
        );
    }
    Ok(())
}

fn is_only_appearance(json: &Value, name: &str) -> bool {
    let lists = json.as_object().into_iter().flatten();
    let users = Vec::from_iter(lists.filter(|(_, list)| has_key(list, name)).map(|(key, _)| key));
    !users.is_empty() && users.iter().all(|list| APPEARANCE.contains(&list.as_str()))
}

/// The JSON parser bounds the depth.
pub(super) fn has_key(value: &Value, name: &str) -> bool {
    match value {
        Value::Object(fields) => fields.iter().any(|(key, it)| key == name || has_key(it, name)),
        Value::Array(items) => items.iter().any(|it| has_key(it, name)),
        _ => false,
    }
}
