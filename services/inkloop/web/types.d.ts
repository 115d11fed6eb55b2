// Short names for the messages of proto/inkloop/v1. `make lint-web` generates their fields from the gateway's OpenAPI.

import type { components } from "../../../build/openapi.js";

export type Messages = components["schemas"];

/** Protobuf lets any field that is itself a message be absent. The server always sets these. */
type With<Message, Field extends keyof Message> = Message & Required<Pick<Message, Field>>;

export type Role = "viewer" | "verifier" | "owner" | "admin";
export type Benchmark = With<Omit<Messages["Benchmark"], "runs">, "create_time"> & { runs: BenchmarkRun[] };
export type BenchmarkRun = With<Messages["BenchmarkRun"], "score">;
export type Caller = Messages["Caller"] & { role: Role };
export type Catalogue = Messages["Catalogue"];
export type ConfirmedLine = Messages["ConfirmedLine"];
export type Document = With<Messages["Document"], "catalogue" | "create_time" | "pace">;
export type Engine = Messages["Engine"];
export type Export = Messages["Export"];
export type Guide = Messages["Guide"];
export type Hit = Messages["Hit"];
export type Invitation = With<Messages["Invitation"], "expire_time">;
export type LeftOut = Messages["LeftOut"];
export type LexiconWord = Messages["LexiconWord"];
export type Line = Messages["Line"];
export type Member = Messages["Member"];
export type Pace = Messages["Pace"];
export type Page = Messages["Page"];
export type PageEffort = Messages["PageEffort"];
export type PersonProgress = Messages["PersonProgress"];
export type Point = Messages["Point"];
export type PresetStep = Messages["PresetStep"];
export type PresetVersion = Messages["PresetVersion"];
export type Reading = With<Messages["Reading"], "create_time">;
export type Revision = With<Messages["Revision"], "create_time">;
export type Run = Omit<Messages["Run"], "steps"> & { steps: StepRun[] };
export type Score = Messages["Score"];
export type StepRun = With<Messages["StepRun"], "step">;
export type Suggestion = Messages["Suggestion"];
export type Token = With<Messages["Token"], "create_time"> & { role: Role };
export type Training = Messages["Training"];
export type Upload = Messages["Upload"];
export type Usage = Messages["Usage"];
export type Word = Messages["Word"];
