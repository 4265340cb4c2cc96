<tool id="kairoseq_profiles" name="kairoseq profiles" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>finds which genes follow which shape over time</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="header"/>
    <!-- A home that outlives the job keeps the compiled kernels, where the installation is read-only. -->
    <command detect_errors="exit_code" oom_exit_code="137" use_shared_home="true"><![CDATA[
@STAGE_INPUTS@
kairoseq profiles
    @SHARED_OPTIONS@
    #if $model.method == 'masigpro'
        --theta=$model.theta
        --significant-intercept=$model.significant_intercept
    #else
        --time-model=$model.time_model
    #end if
    --family=$family
    $given('--degree', $curves.degree)
    --step=$curves.step
    $given('--alpha', $curves.alpha)
    $curves.nvar_correction
    $given('--rsq', $curves.rsq)
    $given('--min-obs', $curves.min_obs)
    $given('--cluster-method', $advanced.cluster_method)
    $given('--cluster-data', $advanced.cluster_data)
    --distance=$advanced.distance
    --linkage=$advanced.linkage
@ARRANGE_OUTPUTS@
    ]]></command>
    <expand macro="environment"/>
    <inputs>
        <expand macro="study_inputs"/>
        <expand macro="family"/>
        <conditional name="model">
            <param argument="--method" type="select" label="Method" help="Next maSigPro takes all samples as independent, so it needs the answer No about subjects, and it adjusts for no columns.">
                <option value="moderated" selected="true">Moderated (recommended)</option>
                <option value="masigpro">Next maSigPro, as published</option>
            </param>
            <when value="moderated">
                <param argument="--time-model" type="select" label="Kind of curve">
                    <option value="auto" selected="true">Choose from the data</option>
                    <option value="polynomial">Polynomial</option>
                    <option value="spline">Spline</option>
                </param>
            </when>
            <when value="masigpro">
                <param argument="--theta" type="float" min="0" value="10" label="Negative binomial θ"/>
                <param argument="--significant-intercept" type="select" label="Terms without time that put a gene on a group's list">
                    <option value="dummy" selected="true">Differences between groups</option>
                    <option value="all">The intercept too</option>
                    <option value="none">None</option>
                </param>
            </when>
        </conditional>
        <expand macro="fdr_and_extras"/>
        <expand macro="typed_columns"/>
        <expand macro="more_about_the_study"/>
        <expand macro="genes"/>
        <section name="curves" title="Curves and gene selection" expanded="false">
            <param argument="--degree" type="integer" min="1" max="10" value="" optional="true" label="Degree of the curve" help="1 is a straight line, 2 can rise and fall. If empty: the method chooses."/>
            <param argument="--rsq" type="float" min="0" max="1" value="" optional="true" label="R² that a selected gene must exceed" help="How closely its curve must follow its samples. If empty: the method's own."/>
            <param argument="--step" type="select" label="Selection of each gene's terms">
                <option value="backward" selected="true">Backward</option>
                <option value="forward">Forward</option>
                <option value="two-ways-backward">Backward, reconsidering dropped terms</option>
                <option value="two-ways-forward">Forward, reconsidering added terms</option>
            </param>
            <param argument="--alpha" type="float" min="0" max="1" value="" optional="true" label="Largest p-value of a term that stays" help="If empty: the false discovery rate."/>
            <param argument="--nvar-correction" type="boolean" truevalue="--nvar-correction" falsevalue="" checked="false" label="Divide that p-value by the number of terms"/>
            <expand macro="min_obs"/>
        </section>
        <expand macro="advanced">
            <param argument="--cluster-method" type="select" optional="true" label="Clustering" help="If empty: the method's own.">
                <option value="kmeans">K-means</option>
                <option value="hclust">Hierarchical</option>
                <option value="mclust">Gaussian mixture</option>
            </param>
            <param argument="--cluster-data" type="select" optional="true" label="What is clustered" help="If empty: the method's own.">
                <option value="fitted">Fitted curves</option>
                <option value="observed">Observed values</option>
                <option value="coefficients">Coefficients</option>
            </param>
            <param argument="--distance" type="select" label="Distance between genes" help="For hierarchical clustering.">
                <option value="correlation" selected="true">Correlation</option>
                <option value="euclidean">Euclidean</option>
                <option value="manhattan">Manhattan</option>
            </param>
            <param argument="--linkage" type="select" label="Distance between clusters" help="For hierarchical clustering.">
                <option value="ward" selected="true">Ward's</option>
                <option value="complete">Complete</option>
                <option value="average">Average</option>
                <option value="single">Single</option>
            </param>
        </expand>
    </inputs>
    <expand macro="outputs">
        <expand macro="table" name="profiles" label="profiles"/>
    </expand>
    <tests>
        <!-- The defaults -->
        <test expect_num_outputs="6">
            <expand macro="test_repeated_study"/>
            <expand macro="test_report"/>
            <output_collection name="tables" type="list" count="3">
                <element name="profile" ftype="tabular">
                    <assert_contents>
                        <has_line line="gene_id&#9;logFC&#9;AveExpr&#9;F&#9;P.Value&#9;adj.P.Val&#9;gene_name"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output name="profiles" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="301"/>
                    <has_text text="gene_id&#9;status&#9;P.Value&#9;adj.P.Val&#9;r2&#9;selected&#9;cluster"/>
                    <has_text text="TRUE"/>
                </assert_contents>
            </output>
        </test>
        <!-- The published method, with further outputs -->
        <test expect_num_outputs="8">
            <expand macro="test_study" repeated="no"/>
            <conditional name="model">
                <param name="method" value="masigpro"/>
            </conditional>
            <param name="extras" value="goseq,details"/>
            <section name="curves">
                <param name="degree" value="2"/>
                <param name="rsq" value="0"/>
                <param name="step" value="two-ways-forward"/>
            </section>
            <section name="advanced">
                <param name="clusters" value="3"/>
            </section>
            <output_collection name="goseq" type="list" count="1">
                <element name="profile" ftype="tabular">
                    <assert_contents>
                        <has_text text="True"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="details" type="list">
                <element name="cluster_summary" ftype="tabular">
                    <assert_contents>
                        <has_n_lines n="4"/>
                    </assert_contents>
                </element>
            </output_collection>
            <assert_command>
                <has_text text="--rsq=0"/>
            </assert_command>
        </test>
        <!-- An Excel sheet split by a column, with gene sets -->
        <test expect_num_outputs="6">
            <expand macro="test_files" sheet="more_columns.xlsx" ftype="xlsx"/>
            <section name="typed">
                <param name="typed_subject" value="subject"/>
                <param name="typed_time" value="time"/>
                <param name="typed_split_by" value="group"/>
            </section>
            <section name="genes">
                <param name="annotation" value="genes.gtf" ftype="gtf"/>
                <param name="gene_sets" value="sets.gmt" ftype="txt"/>
            </section>
            <output_collection name="set_tables" type="list">
                <element name="treated profile" ftype="tabular">
                    <assert_contents>
                        <has_text text="changing"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="part_tables" type="list" count="6">
                <element name="treated profiles" ftype="tabular">
                    <assert_contents>
                        <has_text text="selected"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <!-- A curve with more bends than four visits can show -->
        <test expect_failure="true" expect_exit_code="2">
            <expand macro="test_repeated_study"/>
            <section name="curves">
                <param name="degree" value="6"/>
            </section>
            <assert_stderr>
                <has_text text="degree"/>
                <not_has_text text="Traceback"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Fits a curve over time to each gene in each group, selects the genes that change, and clusters them by shape: rising, falling, peaking. It suits series with many time points, also with few replicates.

For fold changes at each visit, use *kairoseq run*.

@HELP_INPUTS@

**What you get**

- **Report**: a PDF with the clusters, plots, quality checks and a methods paragraph. Start here.
- **Profiles**: every gene, with its adjusted p-value, how well its curve fits (``r2``), whether it was ``selected``, its ``cluster``, and the terms of its curve.
- **Summary**: each question, with its number of significant genes.
- **Tables**: *profile* asks whether a gene changes with time or group at all. With several groups, the moderated method also tests change in the reference group, and each other group against it.
@HELP_MORE_OUTPUTS@

@HELP_COLUMNS@
    ]]></help>
    <expand macro="citations">
        <citation type="bibtex">@article{nueda2014,
    author = {Nueda, Mar{\'i}a Jos{\'e} and Tarazona, Sonia and Conesa, Ana},
    title = {Next {maSigPro}: updating {maSigPro} bioconductor package for {RNA-seq} time series},
    journal = {Bioinformatics}, year = {2014}, volume = {30}, number = {18}, pages = {2598--2602},
    doi = {10.1093/bioinformatics/btu333}
}</citation>
    </expand>
</tool>
