// The messages of proto/inkloop/v1 as REST gives them. The comments there say what each field means.

export type Role = "viewer" | "verifier" | "owner" | "admin";

export interface Caller {
  name: string;
  role: Role;
  workspace: string;
  workspaces: string[];
  has_password: boolean;
}

export interface Member {
  name: string;
  role: string;
  has_account: boolean;
}

export interface Token {
  token: string;
  id: string;
  member: string;
  label: string;
  create_time: string;
}

export interface Document {
  id: string;
  title: string;
  catalogue: Catalogue;
  state: string;
  reason: string;
  pages: number;
  counts: Record<string, number>;
  expected_pages: number;
  busy: boolean;
  preset: string;
  preset_version: number;
  preset_hash: string;
  engine: string;
  budget_usd: number;
  spent_usd: number;
  create_time: string;
  splitting: boolean;
  pace: Pace;
  generation: number;
  require_approval: boolean;
  left_out: number;
  following_up: boolean;
}

export interface LeftOut {
  name: string;
  reason: string;
}

export interface Pace {
  read_seconds?: number;
  verify_seconds?: number;
  window: number;
  concurrency: number;
  capped_by: string;
  max_concurrency: number;
}

export interface Catalogue {
  shelfmark: string;
  repository: string;
  dates: string;
  rights: string;
}

export interface Upload {
  name: string;
  url: string;
}

export interface PresetVersion {
  name: string;
  version: number;
  hash: string;
  description: string;
  declared: boolean;
  canonical: string;
  yaml: string;
  steps_yaml: string;
  steps: PresetStep[];
}

export interface PresetStep {
  name: string;
  uses: string;
  engine: string;
  waits_for: string[];
  condition: string;
  fallback_for: string;
  for_each: string;
}

export interface Run {
  preset: string;
  preset_version: number;
  preset_hash: string;
  steps: StepRun[];
}

export interface StepRun {
  step: PresetStep;
  state: string;
  reason: string;
  seconds?: number;
  items: number;
  items_finished: number;
  outputs: Record<string, string>;
  text: string;
}

export interface Benchmark {
  id: string;
  title: string;
  create_time: string;
  material_hash: string;
  runs: BenchmarkRun[];
}

export interface BenchmarkRun {
  preset: string;
  preset_version: number;
  preset_hash: string;
  engine: string;
  learning: boolean;
  score: Score;
}

export interface Score {
  cer: number;
  wer: number;
  field_f1?: number;
  usd: number;
  seconds: number;
}

export interface Engine {
  name: string;
  provider: string;
  model: string;
  input_usd?: number;
  output_usd?: number;
  max_concurrency: number;
  problem: string;
  page_usd?: number;
}

export interface Training {
  state: string;
  summary: string;
  steps: number;
  steps_done: number;
}

export interface Usage {
  spent_usd: number;
  estimated_usd: number;
  calls: number;
  cache_hits: number;
  input_tokens: number;
  output_tokens: number;
  cached_tokens: string;
  call_seconds?: number;
  verify_seconds?: number;
  usd_to_finish?: number;
  read_seconds_to_finish?: number;
  verify_seconds_to_finish?: number;
}

export interface Export {
  id: string;
  document_id: string;
  format: string;
  state: string;
  url: string;
  failure: string;
  pages_written: number;
  verified_only: boolean;
}

export interface Page {
  id: string;
  document_id: string;
  number: number;
  label: string;
  source: string;
  state: string;
  text: string;
  verified: boolean;
  verified_by: string;
  verify_time?: string;
  revision: number;
  reading?: Reading;
  failure: string;
  image_url: string;
  thumbnail_url: string;
  width: number;
  height: number;
  settled: boolean;
  records?: Record<string, any>[];
  records_verified: boolean;
  suggestions: Suggestion[];
  outdated: boolean;
  lines: Line[];
  confirmed_lines: ConfirmedLine[];
  proposed_by: string;
  approved_by: string;
  held_by: string;
  flag: string;
  flagged_by: string;
  image_hash: string;
  imported: boolean;
  clean_text?: string;
  derived_records?: Record<string, any>[];
  first_in_review: boolean;
}

export interface Reading {
  id: string;
  text: string;
  lines: Line[];
  create_time: string;
  engine: string;
  image_hash: string;
  preset_hash: string;
  generation: number;
  context_hash: string;
  warning: string;
}

export interface Line {
  text: string;
  polygon: Point[];
  words: Word[];
}

export interface Point {
  x: number;
  y: number;
}

export interface Word {
  text: string;
  confidence?: number;
  doubtful: boolean;
  from_lexicon: boolean;
  alternatives: string[];
}

export interface ConfirmedLine {
  index: number;
  text: string;
  polygon: Point[];
}

export interface Suggestion {
  start: number;
  end: number;
  wrong: string;
  right: string;
}

export interface Revision {
  number: number;
  action: string;
  text: string;
  author: string;
  create_time: string;
  records?: Record<string, any>[];
}

export interface Guide {
  instructions: string;
  glossary: Record<string, string>;
  record_schema: string;
  characters: string[];
}

export interface LexiconWord {
  word: string;
  pages: number;
  typed: boolean;
  struck: boolean;
}

export interface Hit {
  document_id: string;
  title: string;
  page_id: string;
  number: number;
  label: string;
  verified: boolean;
  line: number;
  text: string;
  start: number;
  end: number;
  polygon: Point[];
  image_url: string;
  width: number;
  height: number;
}

export interface PageEffort {
  number: number;
  edits: number;
  characters: number;
  seconds?: number;
  usd: number;
}

export interface PersonProgress {
  name: string;
  confirmed: number;
  corrected: number;
  skipped: number;
  awaiting_approval: number;
  seconds?: number;
}
