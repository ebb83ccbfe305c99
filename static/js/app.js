import { connect } from "./page/socket.js";
import { start } from "./page/view.js";
import "./chat/timeline.js";
import "./chat/autoscroll.js";
import "./chat/copy.js";
import "./page/live.js";
import "./chat/requests.js";
import "./composer/composer.js";
import "./composer/completions.js";
import "./voice/recorder.js";
import "./voice/call.js";
import "./chat/notices.js";
import "./page/menus.js";
import "./page/forms.js";
import "./page/push.js";
import "./voice/pocket.js";

start();
connect();
