TOOL := go tool -modfile=tools/go.mod
GEN := $(TOOL) controller-gen
OCM := open-cluster-management.io/api
SPOKE_CRDS := axlefleet.io_namespacesets axlefleet.io_releases cluster.open-cluster-management.io_clusterclaims
GROUP ?= .
PKG ?= $(notdir $(patsubst %/,%,$(wildcard pkg/hub/*/)))

.PHONY: help demo build test e2e bench lint generate generate-api generate-ocm generate-rbac verify

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "%-14s %s\n", $$1, $$2}' Makefile

demo: ## Take an example site from its manifest to a running application
	go run ./cmd/axle demo

build: ## Build axle, axle-hub and klusterlet into bin/
	go build -o bin/ ./cmd/...

test: ## Run every test; those that need a missing program or sample skip
	go test -vet=off -timeout 20m ./...

e2e: ## Run only the whole-system tests
	go test -vet=off -timeout 20m -count=1 ./e2e/...

bench: ## Time the hub in $KUBECONFIG, as in: make bench ARGS='accept=500 place=200'
	go run ./e2e/bench $(ARGS)

lint: ## Run go vet and golangci-lint
	go vet ./...
	$(TOOL) golangci-lint run

generate: generate-api generate-ocm generate-rbac ## Write deep copies, CRDs and roles

define move-spoke-crds
	@mkdir -p deploy/klusterlet/crds
	@for crd in $(SPOKE_CRDS); do [ ! -f deploy/hub/crds/$$crd.yaml ] || mv deploy/hub/crds/$$crd.yaml deploy/klusterlet/crds/; done
endef

generate-api:
	$(GEN) object crd paths=./apis/$(GROUP)/... output:crd:dir=deploy/hub/crds
	$(move-spoke-crds)

generate-ocm:
	$(GEN) crd paths='{$(OCM)/cluster/v1,$(OCM)/cluster/v1alpha1,$(OCM)/cluster/v1beta1,$(OCM)/cluster/v1beta2,$(OCM)/work/v1,$(OCM)/work/v1alpha1}' output:crd:dir=deploy/hub/crds
	@# The upstream type lacks the marker for its scope.
	@crd=work.open-cluster-management.io_appliedmanifestworks.yaml; \
		sed 's/^  scope: Namespaced/  scope: Cluster/' deploy/hub/crds/$$crd > deploy/klusterlet/crds/$$crd && rm deploy/hub/crds/$$crd
	$(move-spoke-crds)

generate-rbac:
	@for pkg in $(PKG); do \
		$(GEN) rbac:roleName=axle-hub-$$pkg,fileName=$$pkg.yaml paths=./pkg/hub/$$pkg/... output:rbac:dir=deploy/hub/rbac || exit; \
	done

verify: generate ## Fail if a generated file is out of date
	go mod tidy -diff
	@test -z "$$(git status --porcelain)" || { git status --short; git diff; echo 'run make generate and commit the result'; exit 1; }
