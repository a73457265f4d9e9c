#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";

// V8 would compact even a small heap some seconds after the start, which costs more processor time
// than a minute of idling and frees next to nothing. It must hear of this before the modules load.
setFlagsFromString("--no-memory-reducer-for-small-heaps");
await import("../dist/cli/main.js");
