#!/usr/bin/env nextflow

include { KAIROSEQ_PROFILES } from './modules/kairoseq/profiles'
include { KAIROSEQ_RUN } from './modules/kairoseq/run'
include { LIST_FILES } from './modules/local/list_files'
include { SPLIT_STUDY } from './modules/local/split_study'
include { explainFailures ; setAsideOutdated ; summaryText } from './subworkflows/outcome'
include { asTyped ; checkParameters } from './subworkflows/parameters'
include { quoted ; words } from './subworkflows/shell'
include { readStudies } from './subworkflows/studies'

workflow {
    def trace = file(workflow.session.config.trace.file) // -with-trace can move it
    checkParameters(params, readJson(file("${projectDir}/nextflow_schema.json")))
    studies = readStudies(asTyped(params, workflow.commandLine))
    outdir = file("${params.outdir}")
    // A run that is cut short must not leave an earlier run's word that all is well.
    if (!workflow.preview) {
        outdir.resolve('summary.tsv').delete()
    }

    given = channel.fromList(studies).branch { study ->
        by_sheet: !study.counts
        by_counts: true
    }
    ready = LIST_FILES(given.by_sheet.map { study -> [study.id, study.samples] })
        .map { id, list -> studies.find { study -> study.id == id } + [listed: filesIn(list)] }
        .mix(given.by_counts)
        .branch { study ->
            split: study.split_by
            whole: true
        }

    split = SPLIT_STUDY(ready.split.map { study -> taskOf(study, study.id, '', ["--split-by=${study.split_by}"]) })
    analyses = ready.split
        .map { study -> [study.id, study] }
        .join(split.parts.map { meta, files -> [meta.id, files] })
        .flatMap { _id, study, files -> tasksOfParts(study, files) }
        .mix(ready.whole.map { study -> taskOf(study, study.id, '', []) })
    results = params.analysis == 'profiles' ? KAIROSEQ_PROFILES(analyses) : KAIROSEQ_RUN(analyses)

    // A failed task emits nothing, so what was asked for is set against what came back.
    analyses
        .map { task -> [meta: task[0]] }
        .mix(results.summary.map { meta, summary -> [meta: meta, summary: summary] })
        .mix(split.proportions.map { meta, folder -> proportionsOf(meta, folder) })
        .toList()
        .map { events ->
            def outcomes = events.groupBy { event -> event.meta.id }.values().collect { own -> own.find { event -> event.summary } ?: own[0] }
            def ids = studies.collect { study -> study.id }
            def unstarted = (ids - outcomes.collect { outcome -> outcome.meta.study }).collect { id -> [meta: [id: id, study: id, part: '']] }
            setAsideOutdated(outdir, ids, outcomes)
            summaryText(outcomes + unstarted)
        }
        .collectFile(name: 'summary.tsv', storeDir: outdir, cache: false)

    results.versions_kairoseq
        .map { process, tool, version -> "${process}:\n  ${tool}: ${version}\n" }
        .unique()
        .collectFile(name: 'versions.yml', storeDir: outdir.resolve('pipeline_info'), cache: false)

    workflow.onComplete {
        if (trace.exists()) {
            explainFailures(trace)
        }
    }
}

def readJson(path) {
    return new groovy.json.JsonSlurper().parseText(path.getText('UTF-8'))
}

// The engine says which are missing, and only if it needs them.
def filesIn(list) {
    return list.readLines('UTF-8').findAll().collect { name -> file(name, glob: false) }.findAll { path -> path.exists() }
}

def taskOf(study, id, part, options) {
    def args = (words(study.args ?: '') + options).collect { word -> quoted(word) }.join(' ')
    def meta = [id: id.toString(), study: study.id, part: part, args: args]
    def inputs = ['samples', 'counts', 'tx2gene', 'subject', 'time', 'group', 'annotation', 'gene_sets', 'listed']
    return [meta] + inputs.collect { name -> study[name] ?: [] }
}

def tasksOfParts(study, files) {
    def named = files.collectEntries { path -> [path.name, path] }
    def index = readJson(named['parts.json'])
    index.notes.each { note -> log.warn("${study.id}: ${note}") }
    return index.parts.collect { part ->
        def own = part.counts ? study + [counts: named[part.counts], samples: null] : study
        taskOf(own, "${study.id}.${part.name}", part.value, part.options)
    }
}

def proportionsOf(meta, folder) {
    return [meta: meta + [id: "${meta.id}.proportions".toString(), part: 'proportions'], summary: folder.resolve('summary.tsv')]
}
