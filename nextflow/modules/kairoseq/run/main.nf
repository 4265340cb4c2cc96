process KAIROSEQ_RUN {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"
    container 'localhost/kairoseq:0.2.0'

    input:
    tuple val(meta), path(samplesheet, stageAs: '_sheet/*'), path(counts, stageAs: '_counts/*'), path(tx2gene, stageAs: '_tx2gene/*'), val(subject), val(time), val(group), path(annotation, stageAs: '_annotation/*'), path(gene_sets, stageAs: '_sets/?/*', arity: '0..*'), path(listed, stageAs: '_listed/?/*')

    output:
    tuple val(meta), path("${prefix}"), emit: results
    tuple val(meta), path("${prefix}/summary.tsv"), emit: summary
    tuple val(meta), path("${prefix}/tests/*.tsv"), emit: tests, optional: true
    tuple val(meta), path("${prefix}/contrasts/*.tsv"), emit: contrasts, optional: true
    tuple val(meta), path("${prefix}/sets/*/*.tsv"), emit: gene_sets, optional: true
    tuple val(meta), path("${prefix}/normalised.tsv"), emit: normalised_counts, optional: true
    tuple val(meta), path("${prefix}/report.{html,pdf}"), emit: report, optional: true
    tuple val("${task.process}"), val('kairoseq'), eval('kairoseq --version'), emit: versions_kairoseq, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ?: "${meta.id}"
    // Column names are quoted, and files are found by pattern, so no name is read as shell code.
    def columns = [subject: subject, time: time, group: group]
        .collectMany { role, names -> [names].flatten().findAll { name -> name != null && name != '' }.collect { name -> [role, name] } }
        .collect { role, name -> "--${role}='" + name.toString().replace("'", "'\\''") + "'" }
    def files = [
        counts ? '_counts/*' : '',
        samplesheet ? '--samples _sheet/*' : '',
        tx2gene ? '--tx2gene _tx2gene/*' : '',
        annotation ? '--annotation _annotation/*' : '',
    ] + gene_sets.withIndex().collect { _sets, index -> "--gene-sets _sets/${index + 1}/*" }
    """
    kairoseq run \\
        ${files.findAll().join(' ')} \\
        ${columns.join(' ')} \\
        --threads=${task.cpus} \\
        --staged \\
        --out='${prefix}' \\
        ${args}
    """

    stub:
    prefix = task.ext.prefix ?: "${meta.id}"
    """
    mkdir -p '${prefix}'/{tests,contrasts,sets/tests}
    touch '${prefix}'/{summary.tsv,tests/time.tsv,contrasts/stub.tsv,sets/tests/stub.tsv,normalised.tsv,report.html}
    """
}
