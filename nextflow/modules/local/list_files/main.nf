// The files that a sheet names become inputs, so that containers see them and -resume notices a change.
process LIST_FILES {
    tag "${id}"
    label 'process_single'

    input:
    tuple val(id), path(samplesheet, stageAs: '_sheet/*')

    output:
    tuple val(id), path('files.txt')

    script:
    """
    kairoseq workflow files _sheet/* > files.txt
    """
}
