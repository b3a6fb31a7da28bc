import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { missingSandbox, testUnless } from "../support/sandbox.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";
import { placesIn, rig, runnerEnv } from "./rig.ts";

const prints = (text) => `#!/bin/sh\necho ${text}`;
const UNMOVED = { CARGO_HOME: undefined, GOPATH: undefined, NVM_DIR: undefined, GRADLE_USER_HOME: undefined };

describe.each(process.platform === "linux" ? ["bwrap", "srt"] : ["srt"])("%s", (kind) => {
  const test = testUnless(missingSandbox(kind));

  test("programs and caches under the home folder work, without the credentials beside them", async () => {
    const home = scratchDir({
      ".cargo/bin/tool-a": prints("cargo"),
      ".cargo/registry/crate": "crate\n",
      ".cargo/credentials.toml": "decoy",
      ".nvm/versions/node/v20/bin/tool-b": prints("nvm"),
      ".nvm/versions/node/v20/etc/npmrc": "decoy",
      ".nvm/versions/node/v18/etc/npmrc": "decoy",
      ".local/bin/.keep": "",
      ".local/share/app/bin/tool-c": '#!/bin/sh\ncat "$APP/lib/part"',
      ".local/share/app/lib/part": "linked\n",
      ".local/share/app/auth.json": "decoy",
      ".local/share/keyrings/login": "decoy",
      ".m2/repository/jar": "jar\n",
      ".m2/settings.xml": "decoy",
      ".gradle/wrapper/dist": "gradle\n",
      ".gradle/gradle.properties": "decoy",
      ".config/tool/settings": "asked\n",
      ".npmrc": "decoy",
    });
    symlinkSync("../share/app/bin/tool-c", join(home, ".local/bin/tool-c"));
    symlinkSync("../../.npmrc", join(home, ".local/bin/not-a-program"));
    const path = [".cargo/bin", ".nvm/versions/node/v20/bin", ".local/bin", "."].map((folder) => join(home, folder));
    runnerEnv({ ...UNMOVED, HOME: home, PATH: [...path, process.env.PATH].join(":") });
    const { sh, workspace } = await rig({ kind, read: ["~/.config/tool"] });
    const { output } = await sh(
      `exec 2>&-; tool-a; tool-b; APP=${home}/.local/share/app tool-c
       cat ~/.cargo/registry/crate ~/.m2/repository/jar ~/.gradle/wrapper/dist ~/.config/tool/settings
       touch ~/.gradle/wrapper/lock && echo locked; touch ~/.cargo/registry/planted; grep -r decoy ${home}`,
      { workspace: { dir: workspace({ gradlew: "" }) } },
    );
    expect(output).toBe("cargo\nnvm\nlinked\ncrate\njar\ngradle\nasked\nlocked\n");
    const caches = [".cargo/registry", ".gradle/wrapper"].flatMap((folder) => readdirSync(join(home, folder)));
    expect(caches).toEqual(["crate", "dist"]);
  });

  // Seatbelt can only refuse a file.
  test.runIf(process.platform === "linux")("a toolchain's hidden settings read as blank, with no error", async () => {
    const prefix = scratchDir({ "bin/m2.conf": "", "conf/settings.xml": "decoy", "etc/npmrc": "decoy" });
    runnerEnv({ PATH: `${prefix}/bin:${process.env.PATH}` });
    const { sh } = await rig({ kind });
    const end = await sh(`cat ${prefix}/etc/npmrc ${prefix}/conf/settings.xml`);
    expect(end).toMatchObject({ code: 0, output: "<settings/>" });
  });

  test("the checkout stays hidden when it is on PATH or inside a toolchain", async () => {
    const prefix = scratchDir({ "conda-meta/history": "", "bin/tool-a": prints("conda"), ".condarc": "decoy" });
    const places = placesIn(prefix);
    writeFiles(places.root, { "node_modules/.bin/tool-b": prints("decoy"), ".env": "decoy" });
    runnerEnv({ PATH: `${places.root}/node_modules/.bin:${places.root}:${prefix}/bin:${process.env.PATH}` });
    const { sh, workspace } = await rig({ kind }, places);
    workspace({ sibling: "decoy" });
    const dir = workspace({ "node_modules/.bin/tool-b": prints("candidate") });
    const { output } = await sh(
      `exec 2>&-; tool-a; tool-b; grep -r decoy ${prefix}; cat "${places.objectDirs[0]}/pack/p"`,
      {
        workspace: { dir },
      },
    );
    expect(output).toBe("conda\ncandidate\nobject");
  });
});
