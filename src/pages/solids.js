// Skinned characters and the ground, drawn with WebGL2 and laid onto the stage.
/* global DATA, SKIN_SHADER, GROUND_SHADER, SURFACE_SHADER, TEXELS_ACROSS, decode, colour */
/* exported Solids, VERTEX_BYTES, writeMatrix */
"use strict";

const VERTEX_BYTES = 44;
/** The size, type, whether it is normalised, and the offset of each of a vertex's attributes. */
const ATTRIBUTES = [
  [3, "FLOAT", false, 0],
  [4, "BYTE", true, 12],
  [2, "FLOAT", false, 16],
  [4, "UNSIGNED_BYTE", true, 24],
  [4, "UNSIGNED_SHORT", false, 28],
  [4, "UNSIGNED_SHORT", false, 36],
];

/** Writes the three rows of a transform times a column-major `bind`, from `target`. */
function writeMatrix({ place, rotation: [x, y, z, w], scale }, bind, target, texels, at) {
  const turn = [
    1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w),
    2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w),
    2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y),
  ];
  for (let row = 0; row < 3; row++) {
    for (let column = 0; column < 4; column++) {
      let sum = 0;
      for (let inner = 0; inner < 3; inner++) sum += turn[3 * row + inner] * bind[3 * column + inner];
      texels[at + 4 * row + column] = scale * sum + (column === 3 ? place[row] - target[row] : 0);
    }
  }
}

class Solids {
  /** `null` without WebGL2. `redraw` is called when a texture has been decoded, or the context is lost. */
  static create(redraw) {
    const gl = document.createElement("canvas").getContext("webgl2");
    if (!gl) return null;
    gl.canvas.addEventListener("webglcontextlost", redraw);
    return new Solids(gl, redraw);
  }

  constructor(gl, redraw) {
    const { skin } = DATA;
    const matrices = decode(skin.matrices, Float32Array);
    this.gl = gl;
    this.binds = skin.joints.map((joint, at) => ({ joint, matrix: matrices.subarray(12 * at, 12 * at + 12) }));
    this.skin = this.mesh(SKIN_SHADER, decode(skin.vertices, Uint8Array), VERTEX_BYTES, ATTRIBUTES);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, decode(skin.indices, Uint32Array), gl.STATIC_DRAW);
    const corners = decode(DATA.ground, Float32Array);
    this.groundCorners = corners.length / 3;
    this.ground = this.mesh(GROUND_SHADER, corners, 12, ATTRIBUTES.slice(0, 1));

    this.matrices = this.texture(gl.NEAREST);
    this.white = this.texture(gl.NEAREST);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4).fill(255));
    this.images = skin.images.map(() => this.white);
    /** It resolves to how many textures this browser could not decode. */
    this.ready = Promise.allSettled(skin.images.map((image, index) => image && this.load(image, index))).then((loads) => {
      redraw();
      return loads.filter(({ status }) => status === "rejected").length;
    });
    gl.enable(gl.DEPTH_TEST);
  }

  get isLost() {
    return this.gl.isContextLost();
  }

  mesh(vertexShader, vertices, stride, attributes) {
    const { gl } = this;
    const program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, vertexShader], [gl.FRAGMENT_SHADER, SURFACE_SHADER]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
    attributes.forEach(([size, type, isNormalised, offset], location) => {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl[type], isNormalised, stride, offset);
    });
    const locations = new Map();
    const uniform = (name) => {
      if (!locations.has(name)) locations.set(name, gl.getUniformLocation(program, name));
      return locations.get(name);
    };
    return { program, array, uniform };
  }

  /** A new texture, which is left bound. */
  texture(filter) {
    const { gl } = this;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter === gl.NEAREST ? filter : gl.LINEAR);
    return texture;
  }

  async load(image, index) {
    const { gl } = this;
    const options = { premultiplyAlpha: "none", colorSpaceConversion: "none" };
    const bitmap = await createImageBitmap(new Blob([decode(image, Uint8Array)]), options);
    const texture = this.texture(gl.LINEAR_MIPMAP_LINEAR);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
    gl.generateMipmap(gl.TEXTURE_2D);
    this.images[index] = texture;
  }

  /** Makes a mesh current, as the stage's camera sees it. */
  use({ program, array, uniform }, stage) {
    const { gl } = this;
    const [sinYaw, cosYaw, sinPitch, cosPitch] = stage.turn;
    const [near, far] = [stage.distance / 20, stage.distance * 200];
    gl.useProgram(program);
    gl.bindVertexArray(array);
    gl.uniformMatrix3fv(uniform("toView"), true, [
      cosYaw, 0, -sinYaw,
      -sinYaw * sinPitch, cosPitch, -cosYaw * sinPitch,
      sinYaw * cosPitch, sinPitch, cosYaw * cosPitch,
    ]);
    gl.uniform1f(uniform("distanceToTarget"), stage.distance);
    const depths = [(far + near) / (far - near), (-2 * far * near) / (far - near)];
    gl.uniform4f(uniform("lens"), (2 * stage.focal) / stage.width, (2 * stage.focal) / stage.height, ...depths);
  }

  begin(stage) {
    const { gl } = this;
    const { width, height } = stage.canvas;
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }

  layOnto(stage) {
    if (stage.width > 0 && stage.height > 0) stage.pen.drawImage(this.gl.canvas, 0, 0, stage.width, stage.height);
  }

  /** Storeys overhead are cut away, and so is what would hide a figure of the camera's size at its target. */
  drawGround(stage, { size, middle }) {
    const { gl } = this;
    const { uniform } = this.ground;
    const linear = colour("ground").match(/\w\w/g).map((part) => (parseInt(part, 16) / 255) ** 2.2);
    this.use(this.ground, stage);
    gl.bindTexture(gl.TEXTURE_2D, this.white);
    gl.uniform3fv(uniform("target"), stage.target);
    gl.uniform4f(uniform("baseColour"), ...linear, 1);
    gl.uniform3f(uniform("cutaway"), 1.3 * size - middle[1], 0.3 * size - middle[1], 0.6 * size);
    gl.uniform2f(uniform("gridShift"), stage.target[0] % 1, stage.target[2] % 1);
    gl.drawArrays(gl.TRIANGLES, 0, this.groundCorners);
    this.layOnto(stage);
    // The depths stay, so that the ground hides the characters behind it.
    gl.clear(gl.COLOR_BUFFER_BIT);
  }

  drawCharacters(stage, film, frame, rows) {
    this.skinRows(stage, film, frame, rows, false);
    this.layOnto(stage);
  }

  skinRows(stage, film, frame, rows, isPicking) {
    const { gl, binds } = this;
    const { uniform } = this.skin;
    if (rows.length === 0) return;
    const lines = Math.ceil((3 * binds.length * rows.length) / TEXELS_ACROSS);
    const texels = new Float32Array(4 * TEXELS_ACROSS * lines);
    rows.forEach((row, instance) => {
      binds.forEach(({ joint, matrix }, bind) => {
        writeMatrix(film.transform(frame, row, joint), matrix, stage.target, texels, 12 * (instance * binds.length + bind));
      });
    });
    this.use(this.skin, stage);
    gl.activeTexture(gl.TEXTURE1);
    gl.bindTexture(gl.TEXTURE_2D, this.matrices);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, TEXELS_ACROSS, lines, 0, gl.RGBA, gl.FLOAT, texels);
    gl.activeTexture(gl.TEXTURE0);
    gl.uniform1i(uniform("matrices"), 1);
    gl.uniform1i(uniform("bindCount"), binds.length);
    gl.uniform1i(uniform("isPicking"), Number(isPicking));
    let first = 0;
    for (const { indices, colour: factor, cutoff, image, wrap } of DATA.skin.parts) {
      const modes = [gl.CLAMP_TO_EDGE, gl.MIRRORED_REPEAT];
      const [across, down] = wrap.map((mode) => (modes.includes(mode) ? mode : gl.REPEAT));
      gl.bindTexture(gl.TEXTURE_2D, this.images[image] ?? this.white);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, across);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, down);
      gl.uniform4fv(uniform("baseColour"), factor);
      gl.uniform1f(uniform("cutoff"), cutoff);
      gl.drawElementsInstanced(gl.TRIANGLES, indices, gl.UNSIGNED_INT, 4 * first, rows.length);
      first += indices;
    }
  }

  /** The one of `rows` whose skin shows at a place on the stage, if any does. */
  pick(stage, film, frame, rows, [x, y]) {
    const { gl } = this;
    // The canvas smooths edges, which would mix two characters' numbers, so one pixel is drawn apart.
    const target = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    const buffers = [[gl.RGBA8, gl.COLOR_ATTACHMENT0], [gl.DEPTH_COMPONENT24, gl.DEPTH_ATTACHMENT]].map(([format, use]) => {
      const buffer = gl.createRenderbuffer();
      gl.bindRenderbuffer(gl.RENDERBUFFER, buffer);
      gl.renderbufferStorage(gl.RENDERBUFFER, format, 1, 1);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, use, gl.RENDERBUFFER, buffer);
      return buffer;
    });
    gl.viewport(-Math.floor(x), Math.floor(y) + 1 - stage.height, stage.width, stage.height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.skinRows(stage, film, frame, rows, true);
    const pixel = new Uint8Array(4);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    gl.deleteFramebuffer(target);
    for (const buffer of buffers) gl.deleteRenderbuffer(buffer);
    return rows[pixel[0] + 256 * pixel[1] - 1];
  }
}
