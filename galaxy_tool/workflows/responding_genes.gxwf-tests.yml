- doc: The simulated study, from an Excel sheet
  job:
    Counts: {class: File, path: ../test-data/counts.tsv, filetype: tabular}
    Sample sheet: {class: File, path: ../test-data/more_columns.xlsx, filetype: xlsx}
    Gene sets: {class: File, path: ../test-data/sets.gmt}
    Gene annotation: {class: File, path: ../test-data/genes.gtf, filetype: gtf}
    Subject column: subject
    Time column: time
    Group column: group
  outputs:
    responding genes:
      asserts:
        - {that: has_text, text: "gene_id\tlogFC\tAveExpr\tF\tP.Value\tadj.P.Val\tsymbol"}
        - {that: has_n_lines, min: 10, max: 60}
    responding gene sets:
      asserts:
        - {that: has_n_lines, n: 4}
        - {that: has_text, text: changing}
