//! The humanoid map of a VRM avatar or a VRM animation.

use serde_json::Value;

use super::Source;

impl Source {
    /// Each bone that the file's humanoid map gives to a joint, by its name in VRM 1.0.
    pub fn human_bones(&self) -> Vec<(String, usize)> {
        let extensions = &self.document.json["extensions"];
        let bones = |extension: &str| &extensions[extension]["humanoid"]["humanBones"];
        let mut entries: Vec<(String, &Value)> = Vec::new();
        if let Some(map) = bones("VRMC_vrm").as_object().or(bones("VRMC_vrm_animation").as_object())
        {
            entries.extend(map.iter().map(|(bone, entry)| (bone.clone(), entry)));
        } else if let Some(list) = bones("VRM").as_array() {
            entries.extend(list.iter().filter_map(|it| Some((renamed(it["bone"].as_str()?), it))));
        }
        let with_joint = |(bone, entry): (String, &Value)| {
            let node = entry["node"].as_u64()?;
            Some((bone, self.nodes.iter().position(|&it| it as u64 == node)?))
        };
        entries.into_iter().filter_map(with_joint).collect()
    }
}

/// The name in VRM 1.0 of a bone of VRM 0.x, in which the thumb starts at its proximal bone.
fn renamed(bone: &str) -> String {
    bone.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
}
