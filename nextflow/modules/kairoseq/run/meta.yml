name: kairoseq_run
description: Test group, time and their interaction in an RNA-seq time course with repeated measures
keywords:
  - differential expression
  - rnaseq
  - time course
  - repeated measures
tools:
  - kairoseq:
      description: Differential expression for RNA-seq time courses with repeated measures
      doi: no DOI available
      licence: ["MIT"]
      identifier: ""
input:
  - - meta:
        type: map
        description: Groovy map that names the study, such as `[ id:'liver' ]`
    - samplesheet:
        type: file
        description: One row for each sample, or `[]` for an AnnData that has its own
        pattern: "*.{csv,tsv,xlsx}"
        ontologies:
          - edam: http://edamontology.org/format_3475 # TSV
          - edam: http://edamontology.org/format_3752 # CSV
    - counts:
        type: file
        description: A count matrix, or files or folders with one sample each, or the folder that holds those, or an .h5ad file; `[]` if the sheet names the files
        pattern: "*"
        ontologies:
          - edam: http://edamontology.org/format_3475 # TSV
          - edam: http://edamontology.org/format_3752 # CSV
    - tx2gene:
        type: file
        description: Transcript-to-gene table for salmon and kallisto files, or `[]`
        pattern: "*.{csv,tsv}"
        optional: true
        ontologies:
          - edam: http://edamontology.org/format_3475 # TSV
          - edam: http://edamontology.org/format_3752 # CSV
    - subject:
        type: string
        description: Column that says whom each sample came from, or `[]`
        optional: true
    - time:
        type: string
        description: Column with each sample's time or visit
    - group:
        type: string
        description: Column with the groups to compare, a list of crossed factors, or `[]`
        optional: true
    - annotation:
        type: file
        description: The genes' names, as a table, a GTF or a GFF3, or `[]`
        pattern: "*"
        optional: true
        ontologies:
          - edam: http://edamontology.org/format_2306 # GTF
          - edam: http://edamontology.org/format_3475 # TSV
    - gene_sets:
        type: file
        description: One or more files of gene sets, or `[]`
        pattern: "*.{gmt,csv,tsv}"
        optional: true
        ontologies:
          - edam: http://edamontology.org/format_3475 # TSV
    - listed:
        type: file
        description: The count files that the sheet's `file` column names, or `[]`
        pattern: "*"
        optional: true
        ontologies:
          - edam: http://edamontology.org/format_3475 # TSV
output:
  results:
    - - meta:
          type: map
          description: Groovy map that names the study, such as `[ id:'liver' ]`
      - "${prefix}":
          type: directory
          description: The whole result folder, which the desktop app and `kairoseq.load` open
  summary:
    - - meta:
          type: map
          description: Groovy map that names the study, such as `[ id:'liver' ]`
      - "${prefix}/summary.tsv":
          type: file
          description: Each question, with its number of significant genes
          pattern: "summary.tsv"
          ontologies:
            - edam: http://edamontology.org/format_3475 # TSV
  tests:
    - - meta:
          type: map
          description: Groovy map that names the study, such as `[ id:'liver' ]`
      - "${prefix}/tests/*.tsv":
          type: file
          description: Joint tests, with the columns gene_id, logFC, AveExpr, F, P.Value, adj.P.Val
          pattern: "*.tsv"
          ontologies:
            - edam: http://edamontology.org/format_3475 # TSV
  contrasts:
    - - meta:
          type: map
          description: Groovy map that names the study, such as `[ id:'liver' ]`
      - "${prefix}/contrasts/*.tsv":
          type: file
          description: Comparisons, with the columns gene_id, logFC, AveExpr, t, P.Value, adj.P.Val
          pattern: "*.tsv"
          ontologies:
            - edam: http://edamontology.org/format_3475 # TSV
  gene_sets:
    - - meta:
          type: map
          description: Groovy map that names the study, such as `[ id:'liver' ]`
      - "${prefix}/sets/*/*.tsv":
          type: file
          description: The gene sets' tests and comparisons
          pattern: "*.tsv"
          ontologies:
            - edam: http://edamontology.org/format_3475 # TSV
  normalised_counts:
    - - meta:
          type: map
          description: Groovy map that names the study, such as `[ id:'liver' ]`
      - "${prefix}/normalised.tsv":
          type: file
          description: log2 counts per million of the tested genes
          pattern: "normalised.tsv"
          ontologies:
            - edam: http://edamontology.org/format_3475 # TSV
  report:
    - - meta:
          type: map
          description: Groovy map that names the study, such as `[ id:'liver' ]`
      - "${prefix}/report.{html,pdf}":
          type: file
          description: The report, unless `--report=none` is given
          pattern: "report.{html,pdf}"
          ontologies:
            - edam: http://edamontology.org/format_2331 # HTML
            - edam: http://edamontology.org/format_3508 # PDF
  versions_kairoseq:
    - - ${task.process}:
          type: string
          description: The process that the version was collected from
      - kairoseq:
          type: string
          description: The tool's name
      - kairoseq --version:
          type: eval
          description: The command that prints the version
topics:
  versions:
    - - ${task.process}:
          type: string
          description: The process that the version was collected from
      - kairoseq:
          type: string
          description: The tool's name
      - kairoseq --version:
          type: eval
          description: The command that prints the version
authors:
  - The kairoseq developers
maintainers:
  - The kairoseq developers
