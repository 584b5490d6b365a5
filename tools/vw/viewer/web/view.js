// The window onto the map: `scale` pixels to the metre, north up, with (x, y) in the middle.

export class View {
  constructor({ x, y, scale }, width, height) {
    Object.assign(this, { x, y, scale, width, height });
    // On whole pixels, so that a cached picture is copied rather than resampled.
    const snapped = (pixels) => Math.round(pixels * devicePixelRatio) / devicePixelRatio;
    this.left = snapped(x * scale - width / 2);
    this.top = snapped(-y * scale - height / 2);
  }

  across(x) {
    return x * this.scale - this.left;
  }

  down(y) {
    return -y * this.scale - this.top;
  }

  shows(across, down, margin = 0) {
    return across >= -margin && down >= -margin && across <= this.width + margin && down <= this.height + margin;
  }

  // Whether a box in metres, grown by `margin` pixels, reaches into the view.
  meets([west, south, east, north], margin) {
    return this.across(east) >= -margin && this.across(west) <= this.width + margin
      && this.down(south) >= -margin && this.down(north) <= this.height + margin;
  }

  // Adds a line through flat [x, y, x, y...] metres to the pen's path.
  trace(pen, points, east = 0, north = 0) {
    pen.moveTo(this.across(points[0] + east), this.down(points[1] + north));
    for (let i = 2; i < points.length; i += 2) pen.lineTo(this.across(points[i] + east), this.down(points[i + 1] + north));
  }
}

export function boxOf(points) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  points.forEach((value, i) => {
    box[i % 2] = Math.min(box[i % 2], value);
    box[2 + (i % 2)] = Math.max(box[2 + (i % 2)], value);
  });
  return box;
}
