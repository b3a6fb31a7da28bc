import { expecting } from "../shell.ts";
import type { Stack } from "./stack.ts";

// Both tools select tests by class, and a test file is named after its class.
const CLASS = `basename "\${file%.*}"`;

const MAVEN_OFFLINE = [
  "# The sandbox hides Maven's settings, which may hold passwords: do without them, whichever mirror filled the cache.",
  `settings=$(mktemp "\${TMPDIR:-/tmp}/settings.XXXXXX")`,
  `trap 'rm -f "$settings"' EXIT`,
  `echo '<settings/>' > "$settings"`,
  'offline=(-B --offline -gs "$settings" -Daether.enhancedLocalRepository.trackingFilename=_untracked)',
];

const maven = (mvn: string, marker: string): Stack => ({
  name: "Maven",
  if: [marker],
  setup: [
    "# Only a real run fetches every plug-in. Its build output goes, so that no class of this checkout is lent.",
    `${mvn} -B -q verify -Dmaven.test.failure.ignore=true`,
    `${mvn} -B -q clean`,
  ],
  suites: [
    {
      gate: [...MAVEN_OFFLINE, `${mvn} "\${offline[@]}" verify`],
      targeted: {
        before: MAVEN_OFFLINE,
        run: [
          `classes=$(for file in "$@"; do ${CLASS}; done | paste -s -d , -)`,
          expecting(
            "Tests run: [1-9]",
            `${mvn} "\${offline[@]}" test -Dtest="$classes" -Dsurefire.failIfNoSpecifiedTests=false`,
          ),
        ].join("\n"),
      },
    },
  ],
});

const gradle = (program: string, marker: string): Stack => ({
  name: "Gradle",
  if: [marker],
  env: ['export GRADLE_USER_HOME="$PWD/.gradle/home"'],
  setup: [
    "# Gradle writes to its home even when offline, so the home is lent with the checkout.",
    `${program} --no-daemon --no-build-cache check`,
    `${program} --no-daemon clean`,
  ],
  suites: [
    // Android's `test` task takes no filter.
    { if: ["**/AndroidManifest.xml"], gate: [`${program} --offline --no-daemon check`] },
    {
      gate: [`${program} --offline --no-daemon check`],
      targeted: {
        isPackage: '[ -f "$folder/build.gradle" ] || [ -f "$folder/build.gradle.kts" ]',
        run: [
          "filters=()",
          `for file in "$@"; do filters+=(--tests "$(${CLASS})"); done`,
          `${program.replace("./", '"$root"/')} --offline --no-daemon test "\${filters[@]}"`,
        ].join("\n"),
      },
    },
  ],
});

export const JVM: Stack[] = [
  maven("./mvnw", "mvnw"),
  maven("mvn", "pom.xml"),
  gradle("./gradlew", "gradlew"),
  gradle("gradle", "{build,settings}.gradle{,.kts}"),
];
