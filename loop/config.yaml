agent: { kind: claude }
tracker: { kind: files }

# One run of the suite already fills the cores.
gateJobs: 1

# The gate skips the sandbox's own tests where one sandbox cannot start inside another.
protect: [src/sandbox/**]
