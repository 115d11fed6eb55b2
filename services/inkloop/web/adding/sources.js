// What is to be added to a document: files, addresses, their password, and what becomes of transcriptions.

import { h } from "../dom.js";
import { labelled } from "../forms.js";
import { passwordField } from "./mending.js";
import { scanPicker } from "./scan-picker.js";

/** @import { Scan } from "./scans.js" */
/** @typedef {{ name: string, url: string }} Address */
/** @typedef {{ scans: Scan[], addresses: Address[], password: string, choices: object }} Batch `choices` are StartIngest's. */

const ONLY_A_SCAN = /\.(pdf|jpe?g|png|webp|tiff?|jp2|heic)$/i; // it only decides whether a choice is shown
const TRANSCRIPTIONS = {
  unverified: "Import as unverified text",
  verified: "Import as verified by me",
  ignore: "Leave them out",
};

/**
 * @param {AbortSignal} signal
 * @param {(firstName: string, mayHoldText: boolean) => void} changed
 */
export function sourceFields(signal, changed) {
  /** @type {Scan[]} */
  let scans = [];
  const typed = h("textarea", { rows: 2, placeholder: "https://", spellcheck: false, oninput: show });
  const password = passwordField("Only for a protected PDF or ZIP. It is forgotten once the files are split.");
  const choices = Object.entries(TRANSCRIPTIONS).map(([value, name]) => h("option", { value }, name));
  const choice = h("select", null, choices);
  const transcriptions = labelled(
    "Transcriptions",
    choice,
    "TXT, PAGE or ALTO files that are named like their scans. Only verified text teaches.",
  );
  transcriptions.hidden = true;
  const lines = () => typed.value.split(/\s+/).filter(Boolean);

  function show() {
    const names = [...scans, ...addressesIn(lines(), scans)].map(({ name }) => name);
    transcriptions.hidden = names.every((name) => ONLY_A_SCAN.test(name));
    changed(names[0] ?? "", !transcriptions.hidden);
  }

  /** @returns {Batch} */
  function batch() {
    const wrong = lines().find((line) => !isAddress(line));
    if (wrong) throw new Error(`“${wrong}” is not a whole address. Begin it with https://.`);
    if (!scans.length && !lines().length) throw new Error("Choose the scans first, or give an address.");
    const given = password.querySelector("input")?.value ?? "";
    return { scans, addresses: addressesIn(lines(), scans), password: given, choices: { transcriptions: choice.value } };
  }

  const picker = h(
    "div",
    { class: "stack" },
    scanPicker((chosen) => ((scans = chosen), show()), signal),
    labelled("Addresses", typed, "Of IIIF manifests, PDFs or images, one on each line. The server fetches them."),
  );
  return { picker, options: [transcriptions, password], batch };
}

/** @param {string} line */
const isAddress = (line) => /^https?:\/\//i.test(line) && URL.canParse(line);

/**
 * Each is named by the end of its path, since its query may hold a secret.
 * @param {string[]} lines
 * @param {Scan[]} scans
 * @returns {Address[]}
 */
function addressesIn(lines, scans) {
  const taken = new Set(scans.map(({ name }) => name));
  return [...new Set(lines.filter(isAddress))].map((url) => {
    const { pathname, hostname } = new URL(url);
    const end = pathname.split("/").findLast(Boolean) ?? hostname;
    let name = end;
    for (let copy = 2; taken.has(name); copy++) name = `${end} (${copy})`;
    taken.add(name);
    return { name, url };
  });
}
