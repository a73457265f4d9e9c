import { refusalWith } from "@millrace/core/engine";

export const unauthenticated = refusalWith(401);
export const forbidden = refusalWith(403);
