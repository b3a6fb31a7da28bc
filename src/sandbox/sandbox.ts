import type { Role } from "../config/authority.ts";

/** Where every agent, and all code that an agent wrote, runs. */
export interface Sandbox {
  kind: "bwrap" | "srt" | "none";
  /** Whether it can keep a job's writes away from the workspace folder. */
  overlays: boolean;
  /** Resolves once the job and every process that it started are dead. */
  run(job: Job): Promise<JobEnd>;
  close(): Promise<void>;
}

/** The user's repository and the runner's own folders. */
export interface Places {
  root: string;
  /** The repository's common `.git` folder, which no job may read. */
  gitDir: string;
  /** Object stores that workspaces borrow from; every job may read them. */
  objectDirs: string[];
  /** This process's folder for disposable files, in the user's cache. Jobs see only their own part of it. */
  scratch: string;
}

/** The ignored files that `loop/setup.sh` left. */
export interface Loan {
  /** Where set-up ran. Only `paths` are left there, and they may hold this absolute path. */
  root: string;
  /** Files and folders, relative to `root`. */
  paths: string[];
}

export interface Workspace {
  dir: string;
  /** Lent to a role that may write. What the job does to these files never reaches the loan. */
  loan?: Loan;
  /** Leave `dir` as it is and drop the job's writes. Only where the sandbox has `overlays`. */
  discardWrites?: boolean;
}

/** The model's API behind the runner's gateway, which adds the credential that the job never sees. */
export interface ModelRoute {
  upstream: string;
  /** All that the job may ask, such as `POST /models/*:countTokens`, where `*` stands for a name. */
  endpoints: string[];
  /** Set on every request, in place of any credential that the job sent. */
  headers: Record<string, string>;
}

/** How things look from inside. */
export interface Inside {
  /** The workspace's path, which may differ from its `dir`. */
  workspace: string;
  /** A writable home folder that lasts as long as the job. It holds only links to package caches. */
  home: string;
  /** Stands for `model.upstream`, where the job has a model route. */
  modelUrl: string | undefined;
}

export interface Launch {
  argv: string[];
  /** Added to the allow-listed environment. */
  env?: Record<string, string>;
  /** Files to create, by path relative to the home folder. */
  homeFiles?: Record<string, string>;
  /** The workspace, unless set. */
  cwd?: string;
}

export interface Job {
  /** Its row of `AUTHORITY` decides whether the workspace is writable and what the network allows. */
  role: Role;
  workspace: Workspace;
  launch(inside: Inside): Launch;
  stdin?: string;
  /** Read-only paths besides the system's, the toolchains' and `sandbox.read`: an agent's own program. */
  read?: string[];
  model?: ModelRoute;
  timeoutMs: number;
  /** Kills the job. */
  signal: AbortSignal;
  /** Sends its program SIGINT, within about a second. */
  interrupt?: AbortSignal;
  onOutput(chunk: Buffer, stream: "stdout" | "stderr"): void;
}

/** A program killed by a signal has the code that a shell would give it. */
export type ProcessEnd = { kind: "exited"; code: number } | { kind: "timed-out" } | { kind: "aborted" };

export type JobEnd = ProcessEnd & {
  /** `host:port` of each connection that the proxy refused. */
  refusedHosts: string[];
};
