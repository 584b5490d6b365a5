// The page of a recording.

import { App } from "./app.js";
import { launch } from "./launch.js";

launch(new App());
