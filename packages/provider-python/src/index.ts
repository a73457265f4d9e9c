export { type PythonOptions, python, pythonFunction } from "./python.ts";
