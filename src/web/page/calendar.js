// Dates and times, as they are where the camera is, whatever the browser's own zone. A date is text
// such as "2027-01-02", and a time is ISO 8601 text that starts with its date.

import { state } from "./state.js";

const DAY_MILLISECONDS = 86400e3;
export const WEEK_DAYS = 7;

const midnight = (date) => new Date(`${date}T00:00Z`);
const spell = (date, parts) =>
  midnight(date)
    .toLocaleDateString("en-GB", { timeZone: "UTC", ...parts })
    .replace(",", "");

export const dateOf = (time) => time.slice(0, 10);
export const clockOf = (time) => time.slice(11, 16);

// From Unix seconds. It has no offset.
export const localTime = (seconds) =>
  new Date((seconds + state.update.utc_offset) * 1000).toISOString().slice(0, 19);

export const now = () => localTime(state.update.time);
export const today = () => dateOf(now());

export const addDays = (date, days) =>
  dateOf(new Date(midnight(date).getTime() + days * DAY_MILLISECONDS).toISOString());

export const mondayOf = (date) => addDays(date, -((midnight(date).getUTCDay() + 6) % WEEK_DAYS));

export const weekday = (date, length = "long") => spell(date, { weekday: length });

// "2 Jan", with its year unless that is this one.
export function shortDate(date) {
  const isThisYear = date.slice(0, 4) === today().slice(0, 4);
  return spell(date, { day: "numeric", month: "short", year: isThisYear ? undefined : "numeric" });
}

export function dayName(date) {
  if (date === today()) return "Today";
  if (date === addDays(today(), -1)) return "Yesterday";
  return `${weekday(date, "short")} ${shortDate(date)}`;
}

// "14:02" today, and otherwise "yesterday 14:02" or "Fri 1 Jan 14:02".
export function moment(time) {
  if (dateOf(time) === today()) return clockOf(time);
  return `${dayName(dateOf(time)).replace("Yesterday", "yesterday")} ${clockOf(time)}`;
}
