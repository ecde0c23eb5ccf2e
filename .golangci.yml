version: "2"

linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: cmd → cli, local → hub, agent → pure logic → apis. Tests may cross.
    depguard:
      rules:
        apis:
          files: ["${base-path}/apis/**"]
          deny:
          - {pkg: github.com/axlefleet/axle/pkg, desc: types depend on no logic}
        pure-logic:
          files:
          - "!$test"
          - "**/pkg/{appsub,bundle,convert,lint,manifest,payload,render,rollout,schedule,site,source,template,tenancy}/**"
          deny:
          - {pkg: sigs.k8s.io/controller-runtime/pkg/client, desc: pure logic takes no client}
          - {pkg: github.com/axlefleet/axle/pkg/hub, desc: pure logic knows no controller}
          - {pkg: github.com/axlefleet/axle/pkg/agent, desc: pure logic knows no controller}
        hub:
          files: ["!$test", "**/pkg/hub/**"]
          deny:
          - {pkg: github.com/axlefleet/axle/pkg/agent, desc: hub and agent meet only through the API}
          - {pkg: github.com/axlefleet/axle/pkg/simulator, desc: the hub cannot know a stand-in}
        agent:
          files: ["!$test", "**/pkg/agent/**"]
          deny:
          - {pkg: github.com/axlefleet/axle/pkg/hub, desc: hub and agent meet only through the API}
        front-ends:
          files: ["!$test", "**/pkg/hub/*/**"]
          deny:
          - {pkg: github.com/axlefleet/axle/pkg/hub/fleet$, desc: only the hub's wiring imports a front end}
          - {pkg: github.com/axlefleet/axle/pkg/hub/provision$, desc: only the hub's wiring imports a front end}
          - {pkg: github.com/axlefleet/axle/pkg/hub/tenant$, desc: only the hub's wiring imports a front end}
          - {pkg: github.com/axlefleet/axle/pkg/hub/replicaset$, desc: only the hub's wiring imports a front end}
          - {pkg: github.com/axlefleet/axle/pkg/hub/subscription$, desc: only the hub's wiring imports a front end}
        commands:
          files: ["!$test", "!**/cmd/axle/**", "!**/pkg/cli/**", "!**/pkg/local/**", "!**/internal/testbed/**"]
          deny:
          - {pkg: github.com/axlefleet/axle/pkg/cli, desc: only axle links the command line}
          - {pkg: github.com/axlefleet/axle/pkg/local, desc: only axle links the embedded server}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
