// What a ditto stands for, as a hint. The exports' rule is in core/dittos.py, which also looks at the page before.

const SIGN = `〃|″|["„“”»]|''|,,|’’`;
const WORD =
  "idem|ibidem|eodem|dit+o|det+o|desgleichen|d[°ºᵒ]\\.?|(?:id|ibid|eod|do|dto|dit+o|det+o|idem|desgl|dsgl)\\.";
const DITTO = `(?:[-–—]+ ?(?:${SIGN}) ?[-–—]+|${SIGN}|${WORD})`;
const ALONE = new RegExp(`^(?:(?:${DITTO} ?){1,12}|id|do|dto|desgl|same|dud\\.?|dudit)$`, "i");

/** For each of a column's values from the top, what it repeats, or "". @param {string[]} values */
export function meanings(values) {
  let above = "";
  return values.map((value) => {
    if (isDitto(value)) return above;
    above = value || above;
    return "";
  });
}

/** @param {string} value */
export const isDitto = (value) => ALONE.test(value);
