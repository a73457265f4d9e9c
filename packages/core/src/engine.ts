// What the runner needs from core. DAG authors and providers use the main entry.
export { type Json, toDisplay } from "./attempt/display.ts";
export { decodeValue, encodeValue } from "./attempt/values.ts";
export type { Connection } from "./connections/connection.ts";
export { type ErrorRecord, fromErrorRecord, toErrorRecord } from "./errors.ts";
export { formatBytes, limits } from "./limits.ts";
export * from "./plan/states.ts";
export type { TableSummary } from "./tables/table-file.ts";
export type { Interval, ScheduleSpec, Timetable } from "./schedule/types.ts";
export { strftime } from "./time/strftime.ts";
export { describeSchedule, summariseSchedule } from "./schedule/describe.ts";
export { intervalForTrigger, intervalsBetween, nextInterval } from "./schedule/intervals.ts";
export { parseTimetable } from "./schedule/timetable.ts";
export { parseInstant } from "./time/instant.ts";
