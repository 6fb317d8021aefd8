"""What a report says, in English and in Chinese."""

SENTENCES = {
    # The overview
    "size": ("{n:.10g} observations of {p} variables.", "{n:.10g} 个个案，{p} 个变量。"),
    "size_unknown": ("{p} variables; the number of observations is unknown.", "{p} 个变量，个案数未知。"),
    "correlation": ("Correlations: {name}.", "相关系数：{name}。"),
    "smoothed": ("The matrix was smoothed.", "相关矩阵已经过平滑。"),
    "missing": ("Missing values: {name}.", "缺失值：{name}。"),
    "model": (
        "Factors: {m}, explaining {share:.1%} of the variance. Extraction: {method}.",
        "提取了 {m} 个因子，累积解释 {share:.1%} 的方差。提取方法：{method}。",
    ),
    "model:pc": (
        "Components: {m}, explaining {share:.1%} of the variance. Extraction: {method}.",
        "提取了 {m} 个成分，累积解释 {share:.1%} 的方差。提取方法：{method}。",
    ),
    "rotation": ("Rotation: {name}.", "旋转方法：{name}。"),
    "normalized_rotation": ("Rotation: {name}, with Kaiser normalisation.", "旋转方法：凯撒正态化{name}。"),
    "own_units": ("The solution is in the variables' own units.", "结果采用变量的原始单位。"),
    "spss": ("SPSS's conventions apply.", "采用 SPSS 的计算约定。"),
    "extraction_optima": (
        "The extraction has several optima: {count} were found, and this is the best. Programs that start "
        "once may report a worse one.",
        "提取存在多个局部最优解：共找到 {count} 个，此处为其中最优者。只用一个初始值的软件可能给出较差的解。",
    ),
    "rotation_optima": (
        "The rotation has several optima: {count} were found, and this is the best. Programs that start "
        "once may report a worse one.",
        "旋转存在多个局部最优解：共找到 {count} 个，此处为其中最优者。只用一个初始值的软件可能给出较差的解。",
    ),
    # How to read each table
    "read descriptives": (
        "Look for a mean or a spread that the variable's scale rules out.",
        "请检查平均值和标准差是否在变量的合理范围内。",
    ),
    "read msa": (
        "MSA is the variable's own KMO measure: under 0.5, it shares little with the others.",
        "MSA 是单个变量的 KMO 值：低于 0.5 表示该变量与其他变量的共性很小。",
    ),
    "read adequacy": (
        "KMO is good from 0.8, usable from 0.6 and too low under 0.5. A small p says that the variables are "
        "correlated, as factoring needs.",
        "KMO 达到 0.8 为良好，达到 0.6 为可用，低于 0.5 则不适合。"
        "显著性很小说明变量之间存在相关，可以做因子分析。",
    ),
    "read retention": (
        "Parallel analysis is the most reliable rule, and eigenvalues above 1 tend to keep too many. Where "
        "the rules differ, compare the solutions.",
        "平行分析最可靠，“特征值大于 1”往往保留过多。各准则不一致时，请比较相应的解。",
    ),
    "read communalities": (
        "Extraction is the variance of the variable that the factors explain, and uniqueness is the rest. "
        "Initial is what all the other variables explain.",
        "“提取”是变量的方差中被因子解释的部分，其余为特殊方差。“初始”是被其他所有变量解释的部分。",
    ),
    "read communalities:pc": (
        "Extraction is the variance of the variable that the components explain, and uniqueness is the rest.",
        "“提取”是变量的方差中被成分解释的部分，其余为特殊方差。",
    ),
    "read variance": (
        "Each total is a variance, also given as a percentage of all the variables' variance. Extraction and "
        "rotation are sums of squared loadings; rotation only shares out the same sum anew.",
        "“总计”是各因子或成分的方差，并给出其占总方差的百分比。旋转只重新分配方差，不改变其总和。",
    ),
    "read eigenvalues": (
        "Each total is a variance, also given as a percentage of all the variables' variance.",
        "“总计”是各因子或成分的方差，并给出其占总方差的百分比。",
    ),
    "read oblique_variance": (
        "The rotated factors correlate, so each is credited with its part of what they share.",
        "旋转后的因子彼此相关，共同解释的方差已分摊到各因子。",
    ),
    "read structure_sums": (
        "The rotated factors correlate, so their sums of squared structure loadings overlap and "
        "have no total.",
        "各因子相关时，无法将载荷平方和相加以获取总方差。",
    ),
    "read scree": (
        "Keep the factors before the eigenvalues level off.",
        "保留特征值趋于平缓之前的因子。",
    ),
    "read threshold": (
        "Parallel analysis keeps those above what {count} samples of unrelated variables gave, at the "
        "{quantile:g} quantile.",
        "平行分析保留高于随机数据特征值（{count} 次模拟的 {quantile:g} 分位数）的因子。",
    ),
    "read unrotated": (
        "The loadings before rotation: how strongly each variable goes with each column.",
        "旋转前的载荷，表示各变量与各列的关联程度。",
    ),
    "read rotated": (
        "Name each column after the variables that load on it most, commonly 0.4 or more in size.",
        "根据载荷较大（通常绝对值不小于 0.4）的变量为各列命名。",
    ),
    "read structure": (
        "Each variable's correlation (in its own units, covariance) with each column, direct or through the "
        "other columns.",
        "各变量与各列的相关系数（原始单位下为协方差），包含经由其他列的间接关联。",
    ),
    "read transformation": (
        "The unrotated loadings times this matrix are the rotated ones.",
        "旋转前的载荷乘以此矩阵即得旋转后的载荷。",
    ),
    "read factor_correlations": (
        "If all are under about 0.3 in size, an orthogonal rotation tells the same story. Over 0.8, two "
        "may be one.",
        "绝对值都小于约 0.3 时，正交旋转的结论相近；大于 0.8 时，两者可能难以区分。",
    ),
    "read test": (
        "A small p says that the factors leave some correlation unexplained. RMSEA under 0.06, and TLI and "
        "CFI over 0.95, suggest a close fit. A lower AIC or BIC is better.",
        "显著性很小说明仍有未被解释的相关。RMSEA 小于 0.06、TLI 和 CFI 大于 0.95 表示拟合良好。"
        "AIC 和 BIC 越小越好。",
    ),
    "read srmr": (
        "SRMR is the typical error of a reproduced correlation: under 0.08 is good.",
        "SRMR 是再生相关系数的典型误差，小于 0.08 为好。",
    ),
    "read score_coefficients": (
        "A score is the sum of the standardised variables times these coefficients. Method: {method}.",
        "得分等于标准化后的变量与这些系数的乘积之和。得分方法：{method}。",
    ),
    "read centred_coefficients": (
        "A score is the sum of the centred variables times these coefficients. Method: {method}.",
        "得分等于中心化后的变量与这些系数的乘积之和。得分方法：{method}。",
    ),
    "read eigenvectors": (
        "The variables' weights in each component. A column's squares sum to 1.",
        "各变量在主成分中的系数，每列的平方和为 1。",
    ),
    "read correlations": (
        "Squared, each is the share of the variable's variance that the component explains.",
        "其平方是该成分解释的变量方差的比例。",
    ),
    "read composite": (
        "Rank 1 is the highest score, and 0 is the average. Composite = {formula}.",
        "排名 1 为得分最高者，0 为平均水平。综合得分 = {formula}。",
    ),
    "less_is_better": ("Less is better for {names}.", "逆向指标：{names}。"),
    # What is not shown
    "blanked": ("Loadings under {limit:g} in size are left blank.", "绝对值小于 {limit:g} 的载荷未显示。"),
    "rows_left_out": (
        "{shown} of {total} rows are shown; max_rows=None shows all.",
        "共 {total} 行，显示其中 {shown} 行；max_rows=None 可显示全部。",
    ),
    "columns_left_out": (
        "{shown} of {total} columns are shown; max_rows=None shows all.",
        "共 {total} 列，显示其中 {shown} 列；max_rows=None 可显示全部。",
    ),
    "variables_left_out": (
        "The strongest {shown} of {total} variables",
        "{total} 个变量中载荷最大的 {shown} 个",
    ),
    "undefined": ("Not available. {reason}", "无法计算。{reason}"),
    "no_answer": ("{rule} has no answer. {reason}", "{rule}无法给出结果。{reason}"),
    "no_initial": (
        "There are no initial values, because the correlation matrix has no inverse.",
        "相关矩阵不可逆，因此没有初始值。",
    ),
    "rules_left_out": (
        "The slower rules are left out for a sample of this size; efakit.retention runs them all.",
        "数据规模较大，已略去较慢的准则；efakit.retention 可计算全部准则。",
    ),
    "few_replications": (
        "To save time, parallel analysis made {count} replications; n_replications sets the number.",
        "为节省时间，平行分析只模拟了 {count} 次；可用 n_replications 指定次数。",
    ),
    # The choices made, and problems
    "chosen_by_rule": ("Kept: {m}. Rule: {rule}.", "保留 {m} 个，依据：{rule}。"),
    "chosen_by_share": (
        "Kept: {m}, whose eigenvalues reach {share:.0%} of the variance.",
        "保留 {m} 个，其特征值累积达到总方差的 {share:.0%}。",
    ),
    "chosen_by_user": ("Kept: {m}, as asked.", "按指定保留 {m} 个。"),
    "rule_replaced": (
        "{rule} has no answer here, so eigenvalues above 1 set the number of factors. {reason}",
        "{rule}无法给出结果，因此改用“特征值大于 1”确定因子个数。{reason}",
    ),
    "no_factors": (
        "No factors were found: the correlations are no larger than those of unrelated variables, so no "
        "model was fitted. To fit one anyway, give n_factors as a number.",
        "未发现因子：变量之间的相关不高于无关变量的水平，因此没有拟合模型。"
        "如仍需拟合，请用 n_factors 指定个数。",
    ),
    "too_many": (
        "The rule suggests {suggested} factors, but the degrees of freedom allow only {m}, so {m} were "
        'fitted. method="pc" has no such limit.',
        "该准则建议 {suggested} 个因子，但自由度最多只允许 {m} 个，因此拟合了 {m} 个。"
        'method="pc" 没有此限制。',
    ),
    "too_few_variables": (
        "A common factor needs 3 variables or more, so principal components were extracted instead.",
        "公因子至少需要 3 个变量，因此改为提取主成分。",
    ),
    "no_inverse": (
        "Maximum likelihood cannot be used, so principal axis factoring took its place. {reason}",
        "无法使用最大似然法，因此改用主轴因式分解法。{reason}",
    ),
    "no_common_factors": (
        "Neither maximum likelihood nor principal axis factoring can be used, so principal components were "
        "extracted instead. {reason}",
        "无法使用最大似然法和主轴因式分解法，因此改为提取主成分。{reason}",
    ),
    "wide": (
        "There are no more observations than variables, so the tests are undefined and weak factors may be "
        "chance.",
        "个案数不多于变量数，因此无法做检验，较弱的因子可能只是偶然结果。",
    ),
    "indefinite": (
        "The correlation matrix is indefinite. smooth=True replaces it with the nearest proper one.",
        "相关矩阵不是半正定的。smooth=True 可将其替换为最接近的相关矩阵。",
    ),
    "counters": (
        "The values of {names} count the rows, as an ID does. Unless that is a variable, leave it out.",
        "{names} 的取值像是行号或编号。若它不是分析变量，请将其去掉。",
    ),
    "smoothed_kmo": (
        "The correlation matrix was smoothed and is nearly singular, so KMO and MSA say little.",
        "相关矩阵经过平滑且接近奇异，因此 KMO 和 MSA 参考价值有限。",
    ),
    "low_kmo": (
        "KMO is only {kmo:.3f}: the variables have too little in common for factors to be trusted.",
        "KMO 仅为 {kmo:.3f}：变量之间的共性太小，因子结果不可靠。",
    ),
    "low_msa": (
        "MSA is under 0.5 for {names}. Consider leaving out the lowest, and running the analysis again.",
        "{names} 的 MSA 低于 0.5。可考虑去掉最低者后重新分析。",
    ),
    "spherical": (
        "Bartlett's test does not show that the variables are correlated at all (p = {p:.3f}).",
        "巴特利特检验未能表明变量之间存在相关（p = {p:.3f}）。",
    ),
    # By the category of a fit's warning, whose own text is English.
    "HeywoodWarning": (
        "{message}",
        "出现 Heywood 现象：{names} 的特殊方差达到下限（方差的 0.005）。可能是因子过多、个案过少，"
        "或某个因子的变量太少。",
    ),
    "ConvergenceWarning": ("{message}", "迭代未收敛，结果不可靠。{message}"),
    "DataWarning": ("{message}", "有因子没有任何载荷。{message}"),
}

# By how each begins.
CORE_NOTES = {
    "Only maximum likelihood and GLS": "只有最大似然法和广义最小平方法才有卡方检验及相应的拟合指数。",
    "The chi-square test needs": "卡方检验需要个案数 n_obs。",
    "There is no chi-square test with so few": "个案数相对于变量数太少，无法做卡方检验。",
    "The chi-square test holds only": (
        "卡方检验只适用于完整个案的 Pearson 相关。请用 SRMR 判断拟合，用自助法估计不确定性。"
    ),
    "The test takes the weights": "此检验把权重视为频数。若为抽样权重，检验会过于容易拒绝模型。",
    "The model has no degrees": "模型没有自由度，因此无法检验。",
    "Bartlett's test is left out, because it needs the number": "巴特利特检验需要个案数 n_obs。",
    "Bartlett's test is left out": "此样本不满足巴特利特检验的前提，因此略去该检验。",
    "Bartlett's test counts only": "巴特利特检验只按最小的一对的个案数计算，结果偏保守。",
    "Parallel analysis needs the number": "平行分析需要个案数 n_obs。",
}
