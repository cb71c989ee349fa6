# Publishes the dataset to GitHub Pages every day. It does nothing until it is turned on: see docs/site.md.
name: Site

on:
  schedule:
    - cron: "23 6 * * *"
  workflow_dispatch:
    inputs:
      start:
        description: First run, with no site to restore
        type: boolean
        default: false

permissions: {}

concurrency:
  group: site
  cancel-in-progress: false

jobs:
  build:
    if: vars.PUBLISH_SITE == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 180
    permissions:
      contents: read
      pages: read
    outputs:
      outcome: ${{ steps.build.outcome }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - id: pages
        uses: actions/configure-pages@v6
      - run: make site-restore
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
          SITE_START: ${{ inputs.start == true }}
      # One failed round holds back no other. The job `report` fails for it, once the site is published.
      - id: build
        run: make site-build
        continue-on-error: true
        env:
          GITHUB_TOKEN: ${{ github.token }}
          INFERLEDGER_ENDPOINTS: ${{ vars.PUBLISH_ENDPOINTS }}
      - run: make site-export
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
          SITE_KEEP: ${{ vars.SITE_KEEP }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: public

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  report:
    needs: [build, publish]
    if: needs.build.outputs.outcome == 'failure'
    runs-on: ubuntu-latest
    steps:
      - run: |
          echo "::error::The site was published, but the build failed for a round. See the step make site-build."
          exit 1
