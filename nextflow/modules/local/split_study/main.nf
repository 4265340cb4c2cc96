process SPLIT_STUDY {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), path(samplesheet, stageAs: '_sheet/*'), path(counts, stageAs: '_counts/*'), path(tx2gene, stageAs: '_tx2gene/*'), val(subject), val(time), val(group), path(annotation, stageAs: '_annotation/*'), path(gene_sets, stageAs: '_sets/?/*', arity: '0..*'), path(listed, stageAs: '_listed/?/*')

    output:
    tuple val(meta), path('parts/*.{json,npz}', arity: '1..*'), emit: parts
    tuple val(meta), path('parts/proportions'), emit: proportions, optional: true

    script:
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
    kairoseq workflow split ${params.analysis} \\
        ${files.findAll().join(' ')} \\
        ${columns.join(' ')} \\
        --threads=${task.cpus} \\
        --out=parts \\
        ${task.ext.args}
    """
}
