//! What the viewer's page holds: films to pick from, and the skin and the ground that they share.

mod film;
mod parts;

use std::path::Path;

use glam::DVec3;
use serde_json::{Value, json};

use super::{Page, embeddable, encoded};
use crate::formats::Surface;
use crate::math::narrow_vector;
use crate::settings::Stage;
use crate::{Result, files};
pub(crate) use film::{Film, MAX_CHARACTERS, Span, is_occupied};
pub(crate) use parts::Parts;

/// The bytes that a page has for all films and the skin, before they are written as text.
pub(crate) const ROOM: usize = 24_000_000;
/// Textures are left out, from the largest down, until they take no more bytes than this.
const IMAGE_BYTES: usize = 12_000_000;
const MAX_GROUND_TRIANGLES: usize = 150_000;

pub(crate) struct Viewing {
    pub title: String,
    pub notes: Vec<String>,
    /// There is at least one.
    pub films: Vec<Film>,
    /// The index of the film that opens.
    pub first: usize,
    pub skin: Skin,
    pub ground: Vec<[[f64; 3]; 3]>,
}

/// A surface as the page has it.
pub(crate) struct Skin {
    json: Value,
    bytes: usize,
}

impl Skin {
    /// What `surface` cannot show is added to `notes`. `is_model` is false for the simple body.
    pub fn new(mut surface: Surface, is_model: bool, notes: &mut Vec<String>) -> Self {
        let image_bytes = |images: &[Vec<u8>]| images.iter().map(Vec::len).sum::<usize>();
        if image_bytes(&surface.images) > IMAGE_BYTES {
            notes.push(
                "The model's largest textures are left out, to keep the page small.".to_owned(),
            );
        }
        while image_bytes(&surface.images) > IMAGE_BYTES
            && let Some(largest) = surface.images.iter_mut().max_by_key(|image| image.len())
        {
            largest.clear();
        }
        notes.extend(surface.notes.iter().map(|note| format!("Of the model, {note}.")));
        let matrices =
            surface.binds.iter().map(|bind| bind.matrix.to_cols_array().map(|it| it as f32));
        let json = json!({
            "isModel": is_model,
            "joints": Vec::from_iter(surface.binds.iter().map(|bind| bind.joint)),
            "matrices": encoded(&Vec::from_iter(matrices)),
            "vertices": encoded(&surface.vertices),
            "indices": encoded(&surface.indices),
            "parts": surface.parts,
            "images": Vec::from_iter(surface.images.iter().map(|image| encoded(image))),
        });
        let mesh_bytes = size_of_val(&surface.vertices[..]) + size_of_val(&surface.indices[..]);
        Self { json, bytes: mesh_bytes + image_bytes(&surface.images) }
    }

    /// The bytes that a page with this skin has for films. They get at least half.
    pub fn room_left(&self) -> usize {
        ROOM - self.bytes.min(ROOM / 2)
    }
}

impl Viewing {
    /// Keeps the triangles of a ground that are nearest to the characters, as many as a page draws.
    pub fn set_ground(&mut self, mut triangles: Vec<[[f64; 3]; 3]>) {
        if triangles.len() > MAX_GROUND_TRIANGLES {
            let [low, high] = self.films[self.first].bounds();
            let distance = |corners: &[[f64; 3]; 3]| {
                let [least, most] = crate::math::bounds(corners.iter().copied().map(DVec3::from));
                (low - most).max(least - high).max(DVec3::ZERO).length_squared()
            };
            triangles.select_nth_unstable_by(MAX_GROUND_TRIANGLES, |a, b| {
                distance(a).total_cmp(&distance(b))
            });
            triangles.truncate(MAX_GROUND_TRIANGLES);
            self.notes.push("It draws only the part of the ground that is nearest.".to_owned());
        }
        self.ground = triangles;
    }

    /// Writes the page, which opens paused at `time` if that is given.
    pub fn save(&self, path: &Path, time: Option<f64>) -> Result<()> {
        let origin = self.films[self.first].origin();
        let corners = self.ground.as_flattened().iter();
        let ground =
            Vec::from_iter(corners.map(|&corner| narrow_vector(DVec3::from(corner) - origin)));
        let data = json!({
            "title": self.title,
            "notes": self.notes,
            "films": Vec::from_iter(self.films.iter().map(|film| film.to_json(origin))),
            "first": self.first,
            "stages": Stage::ALL.map(Stage::name),
            "opening": time,
            "skin": self.skin.json,
            "ground": encoded(&ground),
        });
        files::write_whole(path, |file| Page::Viewer.write(&embeddable(&data), file))
    }
}
