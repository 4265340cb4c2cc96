class: GalaxyWorkflow
label: Genes and pathways that respond differently between groups
doc: >-
  From the counts of subjects who were sampled repeatedly to the genes, and the gene sets, whose
  response over time differs between the groups, at a false discovery rate of 5%.
license: MIT
inputs:
  Counts:
    type: data
    doc: A row for each gene, and a column for each sample.
  Sample sheet:
    type: data
    doc: A row for each sample. TSV, CSV or Excel.
  Gene sets:
    type: data
    doc: A GMT file, as from MSigDB or Reactome.
  Gene annotation:
    type: data
    optional: true
    doc: A GTF, if the counts lack the names that the sets use.
  Subject column:
    type: string
  Time column:
    type: string
  Group column:
    type: string
outputs:
  report:
    outputSource: Test every gene/report
  summary:
    outputSource: Test every gene/summary
  responding genes:
    outputSource: Keep the significant genes/out_file1
  responding gene sets:
    outputSource: Take the gene sets' table/output
steps:
  Test every gene:
    tool_id: kairoseq_run
    in:
      source|matrix: Counts
      samples: Sample sheet
      genes|gene_sets: Gene sets
      genes|annotation: Gene annotation
      typed|typed_subject: Subject column
      typed|typed_time: Time column
      typed|typed_group: Group column
    state:
      source: {kind: matrix}
      fdr: 0.05
      # Galaxy fills in any missing field but a column, so the unpicked ones are listed.
      sampling: {repeated: "yes", subject: null}
      time: null
      group: null
      covariate: null
      categorical: null
      study: {trait: null, nested_in: null, split_by: null, numeric: null, as_is: null, sum_runs_by: null}
      advanced: {sample_column: null}
  Take the genes' table:
    tool_id: __EXTRACT_DATASET__
    in:
      input: Test every gene/tables
    state:
      which: {which_dataset: by_identifier, identifier: interaction}
  Keep the significant genes:
    tool_id: Filter1
    in:
      input: Take the genes' table/output
    state:
      cond: c6 <= 0.05
      header_lines: 1
    out:
      out_file1: {rename: Genes that respond differently}
  Take the gene sets' table:
    tool_id: __EXTRACT_DATASET__
    in:
      input: Test every gene/set_tables
    state:
      which: {which_dataset: by_identifier, identifier: interaction}
    out:
      output: {rename: "Gene sets, those that respond most differently first"}
