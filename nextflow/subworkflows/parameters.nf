// The workflow's own parameters.

def checkParameters(given, schema) {
    def known = schema['$defs'].collectEntries { _name, section -> section.properties }
    if (given.help) {
        log.info(known.collect { name, about -> "--${name.padRight(12)}${about.description}" }.join('\n'))
        exit(0)
    }
    given.each { name, value ->
        if (!known[name]) {
            error("There is no parameter --${name}; --help lists them. Give kairoseq's own options as in --args='--fdr=0.1'.")
        }
        if (known[name].type != 'boolean' && value.toString() == 'true') {
            error("--${name} needs a value. If that starts with a hyphen, join it with '=', as in --args='--fdr=0.1'.")
        }
        if (known[name]['enum'] && !known[name]['enum'].contains(value)) {
            error("--${name} must be one of ${known[name]['enum'].join(', ')}.")
        }
    }
}

// Nextflow keeps only the last of a repeated parameter, and before 26.04 it turns `01` into the
// number 1 and `false` into a boolean. The command line still has what was typed.
def asTyped(given, commandLine) {
    def typed = commandLine.findAll(/(?:\\.|'[^']*'|\S)+/).collect { word ->
        word.startsWith("'") ? word.substring(1, word.size() - 1) : word.replaceAll(/\\(.)/, '$1')
    }
    return given.collectEntries { name, value ->
        def flag = "--${name}".toString()
        def texts = typed.withIndex()
            .findAll { word, _i -> word == flag || word.startsWith(flag + '=') }
            .collect { word, i -> word == flag ? typed[i + 1] : word.substring(flag.size() + 1) }
        if (name == 'outdir' && texts && !(value instanceof CharSequence) && texts.last() != value.toString()) {
            error("Nextflow takes --outdir ${texts.last()} for ${value}. Write ./${texts.last()}.")
        }
        if (name in ['group', 'gene_sets'] && (texts.size() > 1 || value instanceof List)) {
            return [name, (texts ?: value).collect { text -> text.toString() }]
        }
        [name, texts && !(value instanceof CharSequence) ? texts.last() : value?.toString()]
    }
}
