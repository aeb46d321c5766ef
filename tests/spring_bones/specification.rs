//! The update procedure of `VRMC_springBone` 1.0, step for step, in world space and f64.

use glam::{DAffine3, DQuat, DVec3};

pub struct Node {
    pub parent: Option<usize>,
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

#[derive(Clone, Copy)]
pub struct Properties {
    pub stiffness: f64,
    /// `gravityDir` times `gravityPower`.
    pub gravity: DVec3,
    pub drag_force: f64,
    pub hit_radius: f64,
}

/// A sphere, or a capsule if its tail is elsewhere, on a node of no scale.
#[derive(Clone, Copy)]
pub struct Collider {
    pub node: usize,
    pub offset: DVec3,
    pub tail: DVec3,
    pub radius: f64,
}

pub struct SpringJoint {
    node: usize,
    properties: Properties,
    center: Option<usize>,
    /// These two are in the center's space.
    previous_tail: DVec3,
    current_tail: DVec3,
    bone_axis: DVec3,
    bone_length: f64,
    initial_local_rotation: DQuat,
}

pub fn world_matrix(nodes: &[Node], node: Option<usize>) -> DAffine3 {
    let Some(node) = node else { return DAffine3::IDENTITY };
    let Node { parent, translation, rotation, scale } = nodes[node];
    world_matrix(nodes, parent)
        * DAffine3::from_scale_rotation_translation(scale, rotation, translation)
}

impl SpringJoint {
    /// `tail` is in the node's space.
    pub fn new(
        nodes: &[Node],
        node: usize,
        tail: DVec3,
        properties: Properties,
        center: Option<usize>,
    ) -> Self {
        let matrix = world_matrix(nodes, Some(node));
        let in_center = (world_matrix(nodes, center).inverse() * matrix).transform_point3(tail);
        Self {
            node,
            properties,
            center,
            previous_tail: in_center,
            current_tail: in_center,
            bone_axis: tail.normalize(),
            bone_length: matrix.transform_vector3(tail).length(),
            initial_local_rotation: nodes[node].rotation,
        }
    }

    pub fn update(&mut self, nodes: &mut [Node], colliders: &[Collider], delta_time: f64) {
        let Properties { stiffness, gravity, drag_force, hit_radius } = self.properties;
        nodes[self.node].rotation = self.initial_local_rotation;
        let matrix = world_matrix(nodes, Some(self.node));
        let center = world_matrix(nodes, self.center);
        let world_position = matrix.translation;
        let constrained =
            |tail: DVec3| world_position + (tail - world_position).normalize() * self.bone_length;

        let inertia = (self.current_tail - self.previous_tail) * (1.0 - drag_force);
        let stiffness =
            delta_time * matrix.transform_vector3(self.bone_axis).normalize() * stiffness;
        let external = delta_time * gravity;
        let mut next_tail = constrained(
            center.transform_point3(self.current_tail + inertia) + stiffness + external,
        );

        for collider in colliders {
            let holder = world_matrix(nodes, Some(collider.node));
            let head = holder.transform_point3(collider.offset);
            let line = holder.transform_point3(collider.tail) - head;
            let share = (next_tail - head).dot(line) / line.length_squared().max(1e-30);
            let (direction, distance) =
                (next_tail - head - line * share.clamp(0.0, 1.0)).normalize_and_length();
            let distance = distance - collider.radius - hit_radius;
            if distance < 0.0 {
                next_tail = constrained(next_tail - direction * distance);
            }
        }

        self.previous_tail = self.current_tail;
        self.current_tail = center.inverse().transform_point3(next_tail);
        let to = matrix.inverse().transform_point3(next_tail).normalize();
        nodes[self.node].rotation =
            self.initial_local_rotation * DQuat::from_rotation_arc(self.bone_axis, to);
    }
}
