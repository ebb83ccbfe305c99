import { connect } from "./socket.js";
import { start } from "./view.js";
import "./timeline.js";
import "./autoscroll.js";
import "./copy.js";
import "./live.js";
import "./requests.js";
import "./composer.js";
import "./completions.js";
import "./recorder.js";
import "./call.js";
import "./notices.js";
import "./menus.js";
import "./forms.js";
import "./push.js";
import "./pocket.js";

start();
connect();
