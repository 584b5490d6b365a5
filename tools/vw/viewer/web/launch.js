// Opens the data in this page, and offers `window.viewer` to scripts (see docs/viewer.md).

import { byId } from "./dom.js";
import { EmbeddedSource } from "./source.js";

export function launch(app) {
  const ready = app.open(new EmbeddedSource());
  ready.catch((error) => {
    byId("status").textContent = `This page cannot be shown (${error.message}). Is the file whole, and the browser recent?`;
    throw error;
  });

  const settled = (action) => async (...given) => {
    await ready;
    action(app.state, ...given);
    await app.settle();
  };

  window.viewer = {
    ready,
    settle: settled(() => {}),
    seek: settled((state, seconds) => state.seek(seconds)),
    select: settled((state, name) => state.select(name)),
    lookAt: settled((state, x, y, scale) => state.lookAt(x, y, scale)),

    drawNow(seconds = app.state.time) {
      const began = performance.now();
      app.state.seek(seconds);
      app.draw();
      // A canvas puts off painting until its pixels are wanted.
      const probe = new OffscreenCanvas(1, 1).getContext("2d");
      for (const { canvas } of app.panes) probe.drawImage(canvas, 0, 0);
      probe.getImageData(0, 0, 1, 1);
      return performance.now() - began;
    },

    state() {
      const { time, start, end, isPlaying, isFollowing, speed, selected, record, camera, overlays, themeName } = app.state;
      return {
        time, start, end, speed, selected, playing: isPlaying, following: isFollowing,
        record: record?.id ?? null, view: { ...camera }, overlays: [...overlays], theme: themeName,
      };
    },

    poses(run = 0) {
      const { view, canvas } = app.panes[run], { left, top } = canvas.getBoundingClientRect();
      const poses = app.state.runs[run].momentAt(app.state.time).poses.values();
      return [...poses].map((pose) => ({ ...pose, pageX: left + view.across(pose.x), pageY: top + view.down(pose.y) }));
    },
  };
}
