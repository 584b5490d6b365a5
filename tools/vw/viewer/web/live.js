// The page of `vw serve`.

import { launch } from "./launch.js";
import { LiveApp } from "./live-app.js";

launch(new LiveApp());
