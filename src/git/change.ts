export interface Line {
  number: number;
  text: string;
}

/** One path's difference between two trees. */
export interface FileChange {
  status: "added" | "modified" | "deleted" | "renamed";
  path: string;
  /** Differs from `path` only for a rename. */
  oldPath: string;
  /** Git's modes and object ids; all zeros on the side where the path is absent. */
  oldMode: string;
  mode: string;
  oldId: string;
  id: string;
  /** `too-large` content was not read, so it has no lines and no texts. `binary` has no lines; its texts are Latin-1. */
  content: "text" | "binary" | "too-large";
  before: string;
  after: string;
  added: Line[];
  removed: Line[];
}
