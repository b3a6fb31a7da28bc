export type PathRole = "test" | "fixture" | "docs" | "source";

const TEST_FOLDER = /^(?:tests?|__tests?__|e2e|(?:unit|integration|functional|acceptance)[-_]?tests?|testFixtures)$/i;
const DATA_FOLDER = /^(?:_*fixtures?_*|test[-_]?data|_*snapshots?_*|__mocks__|goldens?|cassettes|node_modules)$/i;
const DATA_FOLDER_ANYWHERE = /^(?:__(?:fixtures|snapshots|mocks)__|test[-_]?data|test[-_]fixtures)$/i;
const HELPER = /^(?:_.*|(?:(?:test|spec)[-_.]?)?(?:helpers?|support|utils?|common|setup|mocks?|stubs?|fixtures?))$/is;
const PRODUCT_FOLDER = /^(?:src|lib|bin|app|cli|cmd|commands|scripts|templates|prompts)$/;

const TEST_NAME =
  /\.(?:tests?|spec|e2e-spec|cy)\.[cm]?[jt]sx?$|_test\.(?:[cm]?[jt]sx?|py|go|rb|exs|dart)$|^test_.*\.py$|^tests\.(?:py|rs)$|_tests\.rs$/s;
const TEST_NAME_IN_TEST_FOLDER =
  /^Test[A-Z0-9_].*\.(?:java|kt)$|(?:Tests?|TestCase|IT|Spec)\.(?:java|kt|scala|groovy|cs|swift)$|(?:Test|Cest)\.php$|_spec\.rb$|^(?:test|spec|tc)_(?!helper\.).*\.rb$|^test.*\.py$|\.(?:phpt|bats|t)$/s;
const SUPPORT_NAME = /^conftest\.py$|\.snap$|\.test-d\.ts$/;
/** Languages whose runners take any file in a test folder, whatever its name. */
const RUNS_BY_FOLDER = /(?<!\.d)\.(?:[cm]?[jt]sx?|coffee|rs|sh)$/;
const CODE = /\.(?:[cm]?[jt]sx?|coffee|py|go|rs|java|kt|rb|php|sh|bats|c|cc|cpp|cs|swift|exs|lua|pl|t)$/;

const PROSE = /\.(?:md|mdx|markdown|rst|adoc|asciidoc|rdoc)$/i;
const PROSE_NAME =
  /^(?:readme|change(?:log|s)|history|news|authors|contribut(?:ors|ing)|thanks|todo|upgrading)(?:\.(?:md|markdown|rst|adoc|txt))?$/i;
const DOCS_ASSET = /(?<!requirements|constraints|cmakelists)\.txt$|\.(?:png|jpe?g|gif|webp|svg)$/i;

export function builtInRole(path: string): PathRole {
  const folders = path.split("/");
  const name = folders.pop() ?? "";
  const root = testRoot(folders);
  const inside = root < 0 ? [] : folders.slice(root + 1);
  const isData = folders.some((folder) => DATA_FOLDER_ANYWHERE.test(folder)) || folders[0] === "fixtures";
  if (isData || inside.some((folder) => DATA_FOLDER.test(folder)) || SUPPORT_NAME.test(name)) return "fixture";
  if (TEST_NAME.test(name)) return "test";
  if (root >= 0) {
    const isAboutTests = /^readme\.\w+$/i.test(name) && inside.length === 0;
    if (isAboutTests || (PROSE.test(name) && /^(?:docs?|specs?)$/.test(folders[0] ?? ""))) return "docs";
    if (TEST_NAME_IN_TEST_FOLDER.test(name)) return "test";
    return RUNS_BY_FOLDER.test(name) && name !== "mod.rs" && !isHelper(inside, name) ? "test" : "fixture";
  }
  const inProduct = folders.some((folder) => PRODUCT_FOLDER.test(folder));
  if (/^tests?\.[cm]?[jt]sx?$/.test(name) && !inProduct) return "test";
  if (/^test-.*\.[cm]?js$/s.test(path) && folders.length === 0) return "test";
  const inDocs = folders.some((folder) => /^(?:docs?|documentation)$/i.test(folder));
  if (PROSE_NAME.test(name) || (PROSE.test(name) && (inDocs || !inProduct))) return "docs";
  return inDocs && DOCS_ASSET.test(name) && !/^requirements/i.test(name) ? "docs" : "source";
}

/** For a folder that the user says holds tests. */
export function roleInTestFolder(path: string): PathRole {
  const folders = path.split("/");
  const name = folders.pop() ?? "";
  return isCode(name) && !isHelper(folders, name) ? "test" : "fixture";
}

export function isCode(path: string): boolean {
  return CODE.test(path);
}

/** The index of the outermost folder of tests, or -1. */
function testRoot(folders: string[]): number {
  for (const [index, folder] of folders.entries()) {
    const parent = folders[index - 1];
    // Below src/main, `test` is the name of a Java package. Below src, `spec` is a specification.
    if (parent === "src" && folder === "main" && /^(?:java|kotlin|scala|resources)$/.test(folders[index + 1] ?? ""))
      break;
    if (TEST_FOLDER.test(folder) || (parent === "src" && /^(?:it|androidTest|commonTest|jvmTest)$/.test(folder)))
      return index;
    if (/^specs?$/.test(folder) && !folders.slice(0, index).some((outer) => PRODUCT_FOLDER.test(outer))) return index;
  }
  return -1;
}

function isHelper(folders: string[], name: string): boolean {
  const stem = name.replace(/\.\w+$/, "");
  // test/utils.js is as often the test of lib/utils.js, and running a helper does no harm.
  if (stem !== "utils" && stem !== "util" && HELPER.test(stem)) return true;
  return folders.some((folder) => HELPER.test(folder) || DATA_FOLDER.test(folder));
}
