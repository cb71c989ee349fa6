# The steps of .github/workflows/site.yml, in order. docs/site.md explains them.
SITE_URL ?=
SITE_START ?= false
SITE_DATASET ?= site-dataset
SITE_DIR ?= public
SITE_HOLD_DAYS ?= 14
SITE_KEEP ?=
SITE_PROGRAM ?= $(BIN)/inferledger
SITE_NEEDS ?= .venv/.installed
export SITE_URL SITE_DATASET SITE_DIR SITE_KEEP

.PHONY: site-restore site-build site-export

site-restore: $(SITE_NEEDS)
	@test -n "$$SITE_URL" || { echo "Give the site's address as SITE_URL." >&2; exit 2; }
	INFERLEDGER_SITE_START=$(SITE_START) $(SITE_PROGRAM) site restore "$$SITE_URL" --dataset "$$SITE_DATASET"

site-build: $(SITE_NEEDS)
	rounds=$$(INFERLEDGER_HOLD_DAYS=$(SITE_HOLD_DAYS) $(SITE_PROGRAM) site due --dataset "$$SITE_DATASET") \
		&& INFERLEDGER_ROUND="$$rounds" $(SITE_PROGRAM) build --out "$$SITE_DATASET"

site-export: $(SITE_NEEDS)
	test -z "$$SITE_KEEP" || $(SITE_PROGRAM) releases prune --keep "$$SITE_KEEP" --dataset "$$SITE_DATASET"
	$(SITE_PROGRAM) export site --dataset "$$SITE_DATASET" --out "$$SITE_DIR" --url "$$SITE_URL"
