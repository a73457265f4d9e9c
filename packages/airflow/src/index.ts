export { TESTED_VERSIONS } from "./installation.ts";
