/** A line for the console of a long-running command. */
export type Notify = (level: "info" | "warn" | "error", message: string) => void;
