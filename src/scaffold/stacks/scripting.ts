import { expecting } from "../shell.ts";
import type { Stack, Suite } from "./stack.ts";

const MINITEST_RAN = "[1-9][0-9]* (runs|tests), [1-9]";

export const RUBY: Stack = {
  name: "Ruby",
  if: ["Gemfile"],
  env: ['export BUNDLE_PATH="$PWD/vendor/bundle"'],
  setup: ["bundle install"],
  suites: [
    {
      if: ["spec/**/*_spec.rb"],
      gate: ["bundle exec rspec"],
      targeted: { run: expecting("[1-9][0-9]* examples?,", 'bundle exec rspec --format progress "$@"') },
    },
    { if: ["bin/rails"], gate: ["bin/rails test"], targeted: { run: expecting(MINITEST_RAN, 'bin/rails test "$@"') } },
    {
      if: ["test/**/*.rb"],
      gate: [
        { run: "bundle exec rake test", if: ["Rakefile"] },
        {
          run: `bundle exec ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].each { |file| require file }'`,
          unless: ["Rakefile"],
        },
      ],
      targeted: {
        run: expecting(MINITEST_RAN, `bundle exec ruby -Ilib -Itest -e 'require ARGV.shift until ARGV.empty?' "$@"`),
      },
    },
  ],
};

// A lent class map would not know the candidate's new classes.
const AUTOLOAD = "composer dump-autoload --no-scripts --quiet";

const phpSuite = (program: string, dependency: RegExp, passed: string): Suite => ({
  if: [["composer.json", dependency]],
  gate: [
    AUTOLOAD,
    { run: `vendor/bin/${program}`, if: ["phpunit*.xml*"] },
    { run: `vendor/bin/${program} tests`, unless: ["phpunit*.xml*"] },
  ],
  // Before version 10, PHPUnit ignores every file but the first.
  targeted: {
    before: [AUTOLOAD],
    run: expecting(passed, `for file in "$@"; do vendor/bin/${program} "$file"; done`),
  },
});

export const PHP: Stack = {
  name: "PHP",
  if: ["composer.json"],
  setup: ["composer install --no-interaction --no-progress"],
  suites: [
    phpSuite("pest", /"pestphp\/pest"/, "[1-9][0-9]* passed"),
    phpSuite("phpunit", /"phpunit\/phpunit"/, "OK [(][1-9]|Assertions: [1-9]"),
  ],
};
