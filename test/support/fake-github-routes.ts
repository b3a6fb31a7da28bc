const refuse = (status, message, more = {}) => ({ status, body: { message, ...more } });
const sameName = (a, b) => a.toLowerCase() === b.toLowerCase();
const userOf = (login) => login && { login, type: login.endsWith("[bot]") ? "Bot" : "User" };

/** The ordinary behaviour of the fake server. Later routes are asked first. */
export function addRoutes(github) {
  const mayPush = (login) => login === "app" || ["admin", "write"].includes(github.roles[login]);
  const forPushers = (handle) => (call) => (mayPush(call.login) ? handle(call) : refuse(403, "Must have push access"));
  const onIssue = (handle) => (call) => {
    const issue = github.issues.get(Number(call.params.number));
    return issue && handle(issue, call);
  };
  const listed = ({ state = "open", direction = "desc" }) =>
    [...github.issues.values()]
      .filter((issue) => state === "all" || issue.state === state)
      .sort((a, b) => (a.number - b.number) * (direction === "asc" ? 1 : -1));

  github.route("GET /user", ({ login }) => {
    if (!login) return refuse(401, "Requires authentication");
    return login === "app" ? refuse(403, "Resource not accessible by integration") : { body: { login } };
  });
  github.route("GET R", ({ login }) => {
    const role = github.roles[login];
    const push = role === "admin" || role === "write";
    return { body: { permissions: login && { admin: role === "admin", push, triage: push }, ...github.repo } };
  });
  github.route(
    "GET R/collaborators/:login/permission",
    forPushers(({ params }) => ({ body: { permission: github.roles[params.login] ?? "read" } })),
  );

  github.route("GET R/issues", ({ query }) => ({ list: listed(query), show: issueJson }));
  github.route(
    "GET R/issues/:number",
    onIssue((issue) => ({ body: issueJson(issue) })),
  );
  github.route(
    "GET R/issues/:number/comments",
    onIssue((issue) => ({ list: issue.comments.map(commentJson) })),
  );
  github.route(
    "POST R/issues/:number/comments",
    onIssue((issue, { login, body }) => {
      const count = issue.comments.push({ author: login === "app" ? "app[bot]" : login, body: body.body });
      return { status: 201, body: commentJson(issue.comments.at(-1), count - 1) };
    }),
  );
  github.route(
    "POST R/issues/:number/labels",
    forPushers(
      onIssue((issue, { body }) => {
        issue.labels = [...new Set([...issue.labels, ...body.labels])];
        return { body: issueJson(issue).labels };
      }),
    ),
  );
  github.route(
    "DELETE R/issues/:number/labels/:name",
    forPushers(
      onIssue((issue, { params }) => {
        if (!issue.labels.some((name) => sameName(name, params.name))) return refuse(404, "Label does not exist");
        issue.labels = issue.labels.filter((name) => !sameName(name, params.name));
        return { body: issueJson(issue).labels };
      }),
    ),
  );

  const labelNamed = (wanted) => github.labels.find(({ name }) => sameName(name, wanted));
  github.route("GET R/labels/:name", ({ params }) => labelNamed(params.name) && { body: labelNamed(params.name) });
  github.route(
    "POST R/labels",
    forPushers(({ body }) => {
      if (labelNamed(body.name)) return refuse(422, "Validation Failed", { errors: [{ code: "already_exists" }] });
      github.labels.push(body);
      return { status: 201, body };
    }),
  );

  const pullJson = (issue) => {
    const { head, base, sha, files } = issue.pull;
    return {
      ...issueJson(issue),
      html_url: `${github.url}/owner/project/pull/${issue.number}`,
      draft: issue.draft ?? false,
      head: { label: head, ref: head.split(":")[1], sha },
      base: { ref: base },
      changed_files: files.length,
    };
  };
  const pullsOf = (query) => listed(query).filter(({ pull }) => pull && (query.head ?? pull.head) === pull.head);
  github.route("GET R/pulls", ({ query }) => ({ list: pullsOf(query).map(pullJson) }));
  github.route(
    "GET R/pulls/:number",
    onIssue((issue) => issue.pull && { body: pullJson(issue) }),
  );
  github.route(
    "GET R/pulls/:number/files",
    onIssue((issue) => issue.pull && { list: issue.pull.files }),
  );
  github.route(
    "PATCH R/pulls/:number",
    onIssue((issue, { body }) => ({ body: pullJson(Object.assign(issue, body)) })),
  );
  github.route("POST R/pulls", ({ body, login }) => {
    const head = body.head.includes(":") ? body.head : `owner:${body.head}`;
    if (pullsOf({ head }).length > 0) {
      return refuse(422, "Validation Failed", { errors: [{ message: `A pull request already exists for ${head}.` }] });
    }
    return { status: 201, body: pullJson(github.addPull({ ...body, head, author: login })) };
  });

  github.route("GET R/branches/:name", { body: { protection: { enabled: false } } });
  const isAdmin = (login) => github.roles[login] === "admin";
  const rulesetOf = ({ id }) => github.rulesets.find((ruleset) => ruleset.id === Number(id));
  github.route("GET R/rulesets", () => ({
    list: github.rulesets.map(({ rules, conditions, bypass_actors, ...summary }) => summary),
  }));
  github.route("GET R/rulesets/:id", ({ params, login }) => {
    const ruleset = rulesetOf(params);
    return ruleset && { body: isAdmin(login) ? ruleset : { ...ruleset, bypass_actors: undefined } };
  });
  github.route("POST R/rulesets", ({ body, login }) => {
    if (!isAdmin(login)) return undefined;
    github.rulesets.push({ id: github.rulesets.length + 1, source_type: "Repository", ...body });
    return { status: 201, body: github.rulesets.at(-1) };
  });
  github.route("PUT R/rulesets/:id", ({ params, body, login }) =>
    isAdmin(login) && rulesetOf(params) ? { body: Object.assign(rulesetOf(params), body) } : undefined,
  );
}

function issueJson({ number, title, body, author, state, locked, labels, comments, pull }) {
  return {
    ...{ number, title, body, state, locked },
    user: userOf(author),
    labels: labels.map((name) => ({ name })),
    comments: comments.length,
    pull_request: pull && {},
  };
}

function commentJson({ id, author = "reporter", body, edited = false }, index) {
  const updated_at = edited ? "2026-01-02T00:00:00Z" : "2026-01-01T00:00:00Z";
  return { id: id ?? index + 1, user: userOf(author), body, created_at: "2026-01-01T00:00:00Z", updated_at };
}
