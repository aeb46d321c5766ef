// The programs that draw skins and the ground. They project as `Stage` does.
/* exported SKIN_SHADER, GROUND_SHADER, SURFACE_SHADER, TEXELS_ACROSS */
"use strict";

/** The width of the texture that holds three rows of a matrix for each bind of each character. */
const TEXELS_ACROSS = 1024;

const PROJECTION = `#version 300 es
uniform mat3 toView;
uniform float distanceToTarget;
uniform vec4 lens;
out vec3 place;
out vec3 viewPlace;
out vec3 viewNormal;
out vec2 texturePlace;
out vec4 tint;
flat out int character;

// A point is given from the camera's target. The view's third axis points at the camera.
void project(vec3 point, vec3 normal) {
  place = point;
  viewPlace = toView * point;
  viewNormal = toView * normal;
  float depth = distanceToTarget - viewPlace.z;
  gl_Position = vec4(viewPlace.xy * lens.xy, depth * lens.z + lens.w, depth);
}
`;

const SKIN_SHADER = `${PROJECTION}
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 colour;
layout(location = 4) in vec4 binds;
layout(location = 5) in vec4 weights;
uniform highp sampler2D matrices;
uniform int bindCount;

vec4 texel(int index) {
  return texelFetch(matrices, ivec2(index % ${TEXELS_ACROSS}, index / ${TEXELS_ACROSS}), 0);
}

void main() {
  mat3x4 rows = mat3x4(0.0);
  float total = max(dot(weights, vec4(1.0)), 1.0);
  for (int at = 0; at < 4; at++) {
    if (weights[at] == 0.0) continue;
    int first = 3 * (gl_InstanceID * bindCount + int(binds[at]));
    rows += weights[at] / total * mat3x4(texel(first), texel(first + 1), texel(first + 2));
  }
  texturePlace = uv;
  tint = colour;
  character = gl_InstanceID + 1;
  project(vec4(position, 1.0) * rows, vec4(normal.xyz, 0.0) * rows);
}
`;

const GROUND_SHADER = `${PROJECTION}
layout(location = 0) in vec3 position;
uniform vec3 target;

void main() {
  texturePlace = vec2(0.0);
  tint = vec4(1.0);
  character = 0;
  project(position - target, vec3(0.0));
}
`;

const SURFACE_SHADER = `#version 300 es
precision highp float;
in vec3 place;
in vec3 viewPlace;
in vec3 viewNormal;
in vec2 texturePlace;
in vec4 tint;
flat in int character;
uniform sampler2D image;
uniform vec4 baseColour;
uniform float cutoff;
// The ground is cut away above the first height, and above the second where it is nearer than the third.
uniform vec3 cutaway;
uniform vec2 gridShift;
uniform bool isPicking;
out vec4 result;

void main() {
  vec4 surface = baseColour * tint * texture(image, texturePlace);
  vec3 face = cross(dFdx(viewPlace), dFdy(viewPlace));
  vec2 cell = place.xz + gridShift;
  vec2 fromLine = abs(fract(cell + 0.5) - 0.5) / max(fwidth(cell), 1e-6);
  if (character == 0) {
    if (place.y > (viewPlace.z > cutaway.z ? cutaway.y : cutaway.x)) discard;
    surface.rgb *= mix(0.75, 1.0, min(min(fromLine.x, fromLine.y), 1.0));
  }
  if (surface.a < cutoff) discard;
  if (isPicking) {
    result = vec4(character & 255, character >> 8, 0, 255) / 255.0;
    return;
  }
  // Both sides of a face are lit alike, from above and beside the camera.
  vec3 normal = viewNormal == vec3(0.0) ? face : viewNormal * (dot(viewNormal, face) < 0.0 ? -1.0 : 1.0);
  float light = 0.35 + 0.65 * max(dot(normalize(normal), normalize(vec3(-0.35, 0.6, 0.7))), 0.0);
  result = vec4(pow(surface.rgb * light, vec3(1.0 / 2.2)), 1.0);
}
`;
