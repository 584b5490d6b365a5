// Colours for the canvas: a quiet map, under marks in Okabe and Ito's colour-blind-safe set.

export const FONT = 'system-ui, "Segoe UI", "Liberation Sans", sans-serif';

export const THEMES = {
  light: {
    marks: {
      blue: "#0072b2", sky: "#56b4e9", green: "#009e73", yellow: "#c9b200", orange: "#e69f00",
      red: "#d55e00", purple: "#cc79a7", grey: "#8a8680", ink: "#1b1e23",
    },
    surfaces: {
      water: "#b3d3e4", grass: "#d0e2bd", wood: "#bcd4ac", field: "#e7e7ca", garden: "#e0e8d0",
      road: "#cdced3", platform: "#dcd9e1", rail: "#dcd7d0", barrier: "#b3aa9c",
    },
    land: "#edeae2", void: "#d3d6da", paving: "#fcfbf7", kerb: "#d9d4c9", shore: "#98bdd2",
    rail: "#85838a", tunnel: "#6d6a8040", shadow: "#4a3a2a24", wall: "#b9aa9a",
    roofs: ["#e0d3c4", "#dccdbd", "#e4d9cb", "#dad0c3"],
    halo: "#ffffff", label: "#555960", placeLabel: "#6b5644", grid: "#dfddd6", bars: "#b8bcc4",
  },
  dark: {
    marks: {
      blue: "#4d94ff", sky: "#a5dcf7", green: "#22c497", yellow: "#f0e442", orange: "#f5b028",
      red: "#ff7433", purple: "#e890c2", grey: "#858c97", ink: "#ffffff",
    },
    surfaces: {
      water: "#122c42", grass: "#1c2e26", wood: "#1a3125", field: "#20261f", garden: "#1b2421",
      road: "#2e343e", platform: "#424657", rail: "#24262c", barrier: "#565a63",
    },
    land: "#191c22", void: "#101216", paving: "#3f4754", kerb: "#2b2f37", shore: "#1f4460",
    rail: "#646975", tunnel: "#9a97b838", shadow: "#00000055", wall: "#423d3d",
    roofs: ["#262425", "#292626", "#242224", "#2b2828"],
    halo: "#14171c", label: "#aab1bc", placeLabel: "#d2bfa6", grid: "#30353e", bars: "#4b525e",
  },
};
