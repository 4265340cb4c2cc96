// What the user is told at the end.

// Each analysis's own summary with the study in front of each row, or one row that says it failed.
def summaryText(outcomes) {
    def columns = ['study', 'part', 'folder', 'status', 'name', 'kind', 'question', 'significant', 'up', 'down', 'direction', 'probable']
    def rows = outcomes.sort(false) { outcome -> outcome.meta.id }.collectMany { outcome ->
        def meta = outcome.meta
        def about = [study: meta.study, part: meta.part =~ /[\t\r\n"]/ ? '"' + meta.part.replace('"', '""') + '"' : meta.part]
        if (!outcome.summary) {
            return [about + [status: 'failed']]
        }
        rowsOf(outcome.summary).collect { row -> about + [folder: "kairoseq/${meta.id}", status: 'ok'] + row }
    }
    def cells = rows.collect { row -> columns.collect { name -> row.getOrDefault(name, 'NA') } }
    return ([columns] + cells).collect { line -> line.join('\t') + '\n' }.join()
}

// Cells keep their quotes, since they are only written again.
def rowsOf(table) {
    def lines = table.getText('UTF-8').findAll(/(?:"[^"]*"|[^\n"]+)+/).collect { line ->
        (line + '\t').findAll(/(?:"[^"]*"|[^\t"]+)*\t/).collect { cell -> cell.substring(0, cell.size() - 1) }
    }
    return lines.drop(1).collect { line -> [lines[0], line].transpose().collectEntries() }
}

// An earlier folder of these studies that this run has not replaced would pass for its result.
def setAsideOutdated(outdir, studies, outcomes) {
    def current = outcomes.findAll { outcome -> outcome.summary }.collect { outcome -> outcome.meta.id }
    def published = outdir.resolve('kairoseq')
    def names = published.exists() ? published.list().toList() : []
    names.findAll { name -> name.tokenize('.')[0] in studies && !(name in current) }.each { name ->
        if (published.resolve("${name}/run.json").exists()) {
            def aside = outdir.resolve("outdated/${name}")
            aside.deleteDir()
            aside.parent.mkdirs()
            published.resolve(name).moveTo(aside)
            log.warn("kairoseq/${name} is from an earlier run, so it was moved to outdated/${name}.")
        }
    }
}

// Nextflow does not show the message of an ignored error, so it is fetched by way of the trace.
def explainFailures(trace) {
    def lastAttempts = trace.splitCsv(sep: '\t', header: true).collectEntries { task -> [task.name, task] }
    lastAttempts.findAll { _name, task -> task.status == 'FAILED' }.each { name, task ->
        def messages = file("${task.workdir}/.command.err")
        def ending = messages.exists() ? messages.readLines('UTF-8').takeRight(12).join('\n') : ''
        log.error("${name} failed with exit status ${task.exit} in ${task.workdir}\n${ending}")
    }
}
