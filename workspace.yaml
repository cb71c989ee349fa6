load_from:
  - python_module:
      module_name: inferledger_pipelines.definitions
      location_name: inferledger
