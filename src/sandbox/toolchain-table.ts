/** Where a tool keeps its files. Only the listed parts are shown: its credentials lie beside them. */
export interface Toolchain {
  /** The variable that moves the folder. */
  variable?: string;
  /** The usual folders, relative to the home folder or absolute. The first that exists counts. */
  homes: string[];
  /** Parts that jobs may read; `.` is the whole folder. */
  read?: string[];
  /**
   * Parts that the tool also writes to. They appear at the usual place in the job's own home, under a throwaway layer
   * where there are overlays. A tool without them is pointed at its real folder by `variable`.
   */
  caches?: string[];
  /**
   * Set if the tool fails on a read-only cache. Without overlays, the cache is then copied for a workspace that has
   * one of these files, and left out for any other.
   */
  copyFor?: string[];
}

const ALL = ["."];
const cache = (name: string): string[] => [`${process.platform === "darwin" ? "Library/Caches" : ".cache"}/${name}`];
const data = (name: string): string[] => [`.local/share/${name}`, `Library/Application Support/${name}`];

export const TOOLCHAINS: Toolchain[] = [
  { variable: "NVM_DIR", homes: [".nvm", ".config/nvm"], read: ["versions", "alias", "nvm.sh", "nvm-exec"] },
  { variable: "FNM_DIR", homes: [...data("fnm"), ".fnm"], read: ALL },
  { variable: "VOLTA_HOME", homes: [".volta"], read: ALL },
  { variable: "NODENV_ROOT", homes: [".nodenv"], read: ALL },
  { variable: "ASDF_DATA_DIR", homes: [".asdf"], read: ALL },
  { homes: [".tool-versions"], caches: ALL },
  { variable: "MISE_DATA_DIR", homes: [".local/share/mise"], read: ["installs", "shims", "plugins"] },
  { variable: "PNPM_HOME", homes: [".local/share/pnpm", "Library/pnpm"], read: ALL },
  { variable: "COREPACK_HOME", homes: [".cache/node/corepack"], caches: ALL },
  { homes: [".yarn/berry"], caches: ["cache"] },
  { variable: "BUN_INSTALL", homes: [".bun"], read: ["bin", "install/global"] },
  { variable: "PLAYWRIGHT_BROWSERS_PATH", homes: cache("ms-playwright"), read: ALL },
  { variable: "CYPRESS_CACHE_FOLDER", homes: cache("Cypress"), read: ALL },
  { variable: "PUPPETEER_CACHE_DIR", homes: [".cache/puppeteer"], read: ALL },

  { variable: "PYENV_ROOT", homes: [".pyenv"], read: ALL },
  { variable: "UV_PYTHON_INSTALL_DIR", homes: [".local/share/uv/python"], read: ALL },
  { variable: "UV_TOOL_DIR", homes: [".local/share/uv/tools"], read: ALL },
  { variable: "PIPX_HOME", homes: [...data("pipx"), ".local/pipx"], read: ["venvs", "shared"] },
  { variable: "POETRY_HOME", homes: data("pypoetry"), read: ["venv", "bin"] },
  { variable: "POETRY_VIRTUALENVS_PATH", homes: cache("pypoetry/virtualenvs"), read: ALL },
  { variable: "PYTHONUSERBASE", homes: [".local"], read: ["lib"] },

  { variable: "RUSTUP_HOME", homes: [".rustup"], read: ["toolchains", "settings.toml", "update-hashes"] },
  { variable: "CARGO_HOME", homes: [".cargo"], read: ["bin"], caches: ["registry", "git"] },
  { variable: "GOPATH", homes: ["go"], read: ["bin"], caches: ["pkg/mod"] },
  { variable: "GOMODCACHE", homes: [], read: ALL },
  { variable: "GOCACHE", homes: cache("go-build"), caches: ALL, copyFor: [] },
  { variable: "GOROOT", homes: [], read: ALL },

  { variable: "JAVA_HOME", homes: [], read: ALL },
  { variable: "SDKMAN_DIR", homes: [".sdkman"], read: ["candidates"] },
  { homes: [".m2"], caches: ["repository", "wrapper"] },
  {
    variable: "GRADLE_USER_HOME",
    homes: [".gradle"],
    caches: ["caches/modules-2", "wrapper", "jdks"],
    copyFor: ["gradlew", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
  },

  { variable: "RBENV_ROOT", homes: [".rbenv"], read: ALL },
  { homes: [".rvm"], read: ["rubies", "gems"] },
  { variable: "GEM_HOME", homes: [], read: ["bin", "gems", "specifications", "extensions", "bundler"] },
  { homes: [".gem"], caches: ["ruby"] },
  { homes: [".local/share/gem"], caches: ["ruby"] },
  { homes: [".config/composer", ".composer"], read: ["vendor"] },

  {
    variable: "HOMEBREW_PREFIX",
    homes: ["/opt/homebrew", "/home/linuxbrew/.linuxbrew"],
    read: ["bin", "sbin", "lib", "include", "share", "opt", "Cellar", "etc/openssl@3", "etc/ca-certificates"],
  },
  { homes: ["/nix"], read: ["store"] },
];

/** A folder with one of these is one installation (conda, a venv, a JDK, Go, Maven), and is shown whole. */
export const INSTALL_MARKERS = ["conda-meta", "pyvenv.cfg", "lib/jvm.cfg", "pkg/tool", "bin/m2.conf"];

/** What a program in any other `bin` folder may need beside it. */
export const BESIDE_BIN = ["lib", "lib64", "libexec", "include", "share"];

/** Settings that can hold a registry's password, relative to any folder that is shown. `*` is any name. */
export const CREDENTIAL_FILES = [
  ".condarc",
  ".npmrc",
  "npmrc",
  "etc/npmrc",
  "local/etc/npmrc",
  "node/*/etc/npmrc",
  "versions/*/etc/npmrc",
  "installs/nodejs/*/etc/npmrc",
  "node-versions/*/installation/etc/npmrc",
  "pip.conf",
  "versions/*/pip.conf",
  "envs/*/.condarc",
  "settings.xml",
  "conf/settings.xml",
  "maven/*/conf/settings.xml",
];
