// A preset's versions, and an earlier one against the newest.

import { post } from "../api.js";
import { h } from "../dom.js";
import { navigate } from "../router.js";
import { action, ask, note, notify, panel, table } from "../screens/parts.js";
import { isOwner } from "../screens/roles.js";
import { changes } from "../verify/text/diff.js";
import { drawSteps } from "./drawing.js";

/** @import { Caller, PresetVersion } from "../types.js" */

const LINES = /.*\n|.+/g;

/** @param {PresetVersion[]} versions The newest first. @param {PresetVersion} shown */
export function versionsPanel(versions, shown) {
  const rows = versions.map(({ name, version, hash }, index) => {
    const href = `/presets/${name}${index ? `?version=${version}` : ""}`;
    const current = version === shown.version ? "page" : null;
    return [
      h("a", { href, "aria-current": current }, `Version ${version}${index ? "" : ", the newest"}`),
      h("code", { title: hash }, hash.slice(0, 12)),
    ];
  });
  return panel("Versions", table(["Version", "Hash"], rows));
}

/** @param {PresetVersion} old @param {PresetVersion} newest @param {PresetVersion[]} versions @param {Caller} me */
export function oldVersion(old, newest, versions, me) {
  const title = `${old.name}, version ${old.version}`;

  function askToPublish() {
    const body = "It becomes the newest version. The others stay, and documents keep the version that they have.";
    ask({ title: `Publish version ${old.version} again?`, body, verb: "Publish" }, async () => {
      const { version } = await post("/presets", { yaml: old.yaml });
      navigate(`/presets/${old.name}`);
      notify(`It is published as version ${version}.`);
    });
  }

  const lines = changes(old.yaml, newest.yaml, LINES).flatMap(({ tag, text }) =>
    (text.match(LINES) ?? []).map((line) => h(tag, null, line)),
  );
  const difference = panel(
    `Changes up to version ${newest.version}`,
    note(
      old.hash === newest.hash
        ? "The two are the same."
        : `Lines with − are only in version ${old.version}, and lines with + only in version ${newest.version}.`,
    ),
    h("div", { class: "line-changes" }, lines),
  );
  const again = isOwner(me) && !newest.declared && action("Publish it again", askToPublish);
  return {
    title,
    content: [
      h("div", { class: "heading" }, h("div", null, h("h1", null, title)), again),
      h(
        "div",
        { class: "columns" },
        h("div", { class: "column" }, difference, panel("Steps", drawSteps(old.steps))),
        versionsPanel(versions, old),
      ),
    ],
  };
}
