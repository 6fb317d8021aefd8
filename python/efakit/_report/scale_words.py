"""The words of the tables for developing a scale, in English and Chinese."""

SCALE_PHRASES = {
    # Solutions side by side
    "comparison": ("Solutions side by side", "不同因子个数的比较"),
    "comparison count": ("Factors", "因子数"),
    "comparison count:pc": ("Components", "成分数"),
    "comparison explained": ("Variance %", "方差 %"),
    "comparison heywood": ("Heywood cases", "Heywood 个数"),
    "comparison weakest": ("Weakest factor", "最弱的因子"),
    "comparison weakest:pc": ("Weakest component", "最弱的成分"),
    "comparison largest": ("Top loading", "最大载荷"),
    "comparison note": ("With {count}: {text}", "{count} 个时：{text}"),
    "read comparison": (
        "A factor's items are those that load on it most, and at least 0.3. The weakest factor has the "
        "fewest. Under three items, or a Heywood case, suggests too many factors.",
        "一个因子的题项是指在该因子上载荷最大且不低于 0.3 的题项，最弱的因子即题项最少者。"
        "题项少于 3 个或出现 Heywood 现象，提示因子过多。",
    ),
    # Item screening
    "screening": ("Item screening", "题项筛查"),
    "screening lowest": ("Lowest", "最小值"),
    "screening highest": ("Highest", "最大值"),
    "screening blanks": ("Blank %", "缺失 %"),
    "screening skewness": ("Skewness", "偏度"),
    "screening rarest": ("Rarest %", "最少类别 %"),
    "screening main_loading": ("Main loading", "主载荷"),
    "screening second_loading": ("Second", "次载荷"),
    "screening complexity": ("Complexity", "复杂度"),
    "flag range": ("Not the range that most items have: {names}.", "取值范围与多数题项不同：{names}。"),
    "flag blanks": ("Over 10% blank: {names}.", "缺失超过 10%：{names}。"),
    "flag skew": ("Skewness beyond 2: {names}.", "偏度的绝对值超过 2：{names}。"),
    "flag rare_category": (
        "A category with under 1% of the answers, or fewer than 5: {names}.",
        "某一类别的作答不足 1% 或少于 5 个：{names}。",
    ),
    "flag weak_loading": ("No loading reaches 0.4: {names}.", "所有载荷都低于 0.4：{names}。"),
    "flag cross_loading": ("A second loading reaches 0.3: {names}.", "存在 0.3 及以上的交叉载荷：{names}。"),
    "flag complexity": ("Spread over two factors or more: {names}.", "复杂度达到 2 及以上：{names}。"),
    "no flags": ("No item is flagged.", "没有需要标记的题项。"),
    # Reliability
    "subscales": ("Reliability of the scales", "各分量表的信度"),
    "subscales items": ("Items", "题项数"),
    "subscales estimate": ("Value", "估计值"),
    "subscales lower": ("Lower", "下限"),
    "subscales upper": ("Upper", "上限"),
    "subscales share": ("Omega from", "Omega 的来源"),
    "subscales general": ("General", "一般因子"),
    "subscales group": ("Group", "组因子"),
    "subscales key": ("{factor}: {names}.", "{factor}：{names}。"),
    "subscales reversed": (
        "{factor}: {names}. Reversed: {reversed}.",
        "{factor}：{names}。反向计分：{reversed}。",
    ),
    "subscales note": ("{factor}: {text}", "{factor}：{text}"),
    "subscales unassigned": ("In no scale: {names}.", "未归入任何分量表：{names}。"),
    "subscales general_only": ("In no group's scale: {names}.", "未归入任何组因子：{names}。"),
    "read subscales": (
        "An item counts toward the factor on which it loads most, if that is at least {least:g}.",
        "题项归入其载荷最大且不低于 {least:g} 的因子。",
    ),
    "read limits": (
        "The limits are those of {level:g}% confidence intervals.",
        "上下限为 {level:g}% 置信区间。",
    ),
    "read normal_intervals": (
        "The sample has no rows, so the intervals assume normal variables.",
        "样本没有原始数据，因此置信区间假定变量服从正态分布。",
    ),
    "implied_alpha": (
        "The sample has no rows, so alpha is that which its correlations and thresholds imply.",
        "样本没有原始数据，因此 alpha 由相关系数和阈值推算。",
    ),
    "read general": (
        "The first row is the sum of all items: its omega from the general factor is omega hierarchical. A "
        "group's omega from its own factor is what its scale measures beyond the general factor.",
        "第一行是全部题项的总分，其来自一般因子的 omega 即分层 omega。"
        "各组来自组因子的 omega 表示该分量表在一般因子之外所测量的部分。",
    ),
    "item_totals": ("Items within their scales", "分量表内的题项分析"),
    "item_totals correlation": ("Item-total r", "校正的题总相关"),
    "item_totals dropped": ("Alpha if dropped", "删除后的 Alpha"),
    "schmid_leiman": ("Schmid-Leiman loadings", "Schmid-Leiman 载荷"),
    "read schmid_leiman": (
        "All the factors are uncorrelated. The general factor has {share:.1%} of the common variance.",
        "所有因子互不相关。一般因子占共同方差的 {share:.1%}。",
    ),
    "schmid_leiman reversed": ("Reversed: {names}.", "反向计分：{names}。"),
}
