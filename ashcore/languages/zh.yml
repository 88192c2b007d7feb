# ashcore's own words in Simplified Chinese. The setting `labels` takes the same keys.

# Numbers and captions
Figure: 图
Table: 表
Equation: 式
Theorem: 定理
Lemma: 引理
Corollary: 推论
Proposition: 命题
Definition: 定义
Assumption: 假设
Example: 例
Remark: 注
Algorithm: 算法
Exercise: 习题
Proof: 证明
Solution: 解答
Appendix: 附录
Listing: 代码清单
Conjecture: 猜想
Axiom: 公理
Criterion: 判据
Property: 性质
Observation: 观察
Tip: 提示
Note: 说明
Warning: 警告
Important: 要点
Caution: 注意
"Proof of {subject}": "{subject}的证明"
"Solution to {subject}": "{subject}的解答"
" ({title})": "（{title}）"
"Chapter {number}": "第{number}章"
"Section {number}": "第{number}节"
"{number}.": "第{number}章"
"{noun} {number}": "{noun}{number}"
"{label}.": "{label}"
"{first}, {second}": "{first}、{second}"
".": "。"
"True": 是
"False": 否
"The first {shown} of {all} rows; the CSV has them all.": "共{all}行，此处为前{shown}行；完整内容见CSV。"
"The first {shown} of {all} rows.": "共{all}行，此处为前{shown}行。"
"CSV, {shown} of {all} rows": "CSV，{all}行中的{shown}行"
"{rows} rows × {columns} columns": "{rows}行 × {columns}列"
References: 参考文献
Back to the citation: 返回引用处

# Cells and printed output
Code: 代码
Output: 输出
Code and output: 代码和输出
Download this notebook: 下载此笔记本
"[the first {shown} of {all} lines]": "[共{all}行，此处为前{shown}行]"
"[nothing was printed]": "[没有输出]"

# Checks and warnings
"False:": 不成立：
"{check} ({n} times)": "{check}（{n}次）"
No checks were made.: 没有做任何检查。
There are no design warnings.: 没有设计警告。
Design warning: 设计警告
Design warnings: 设计警告
"{warnings} from {analysis}": "来自{analysis}的{warnings}"
Computing: 正在计算
This cell is running…: 此代码单元正在运行…
This page's cells are running: 本页的代码单元正在运行
"The analysis '{name}' is running": "分析“{name}”正在运行"
" ({done} of {all} combinations are done)": "（{all}种组合已完成{done}种）"
"{running}. The old results are withheld.": "{running}。旧的结果暂不显示。"
Not run: 未运行
"{cause} None of its values is shown.": "{cause} 它的数值一律不显示。"

# The provenance panel
Where this value comes from: 这个数值的来历
How this claim was checked: 这条断言是怎样检验的
Where this comes from: 它的来历
origin: 来历
Close: 关闭
Expression: 表达式
Test: 检验
Verdict: 结论
true in this build: 在本次构建中成立
false in this build: 在本次构建中不成立
not checked: 未检验
Written at: 所在位置
Loop: 循环
"turn {n} of the loop at {place}": "{place} 处循环的第 {n} 轮"
Printed as: 输出名称
Defined in: 定义于
results as JSON: 结果（JSON）
Reproduce: 复现
Copy: 复制
Copied: 已复制
Selected, ready to copy: 已选中，可以复制
Volatile: 易变项
Uses: 依赖
Inputs: 输入
Private inputs: 非公开输入
Computed: 计算时间
Frozen: 冻结时间
The manifest lists the rest.: 其余见清单。

# The list of analyses
Analyses: 分析一览
"Every computed number, table and figure in this book comes from one of these analyses. The {manifest} records their results, inputs and versions. To recompute them all and compare, run {command} in a checkout of the book, with this site's address or folder for {site}.":
  "本书中算出的每个数字、表格和插图都来自下列分析之一。{manifest}记录了它们的结果、输入和版本。要全部重新计算并比对，请在本书的源码目录中运行{command}，其中{site}是本站的网址或文件夹。"
manifest: 清单
Analysis: 分析
Tier: 层级
Status: 状态
Checks: 检查
Warnings: 警告
"{tier} ({name})": "{tier}（{name}）"
simulation: 模拟
benchmark: 基准测试
port: 移植
browser: 浏览器
ran: 已运行
failed: 失败
not run: 未运行
"{held} of {all} hold": "{all}项中{held}项成立"
"Defined in {file}. Reproduce it with {command}.": "定义于{file}，可用{command}复现。"
No page shows its results.: 没有页面展示它的结果。
"The manifest lists the combinations that pages show. This is {one}.": "清单列出了页面展示的组合，这里是{one}。"
"The manifest lists every combination. This is {one}.": "清单列出了所有组合，这里是{one}。"
Failed: 失败
all as JSON: 全部结果（JSON）
"Downloads: {links}": "下载：{links}"
"Different on every run, so never compared: {keys}.": "每次运行都不同，因此从不比对：{keys}。"
Notice: 提示

# PDF and EPUB
Contents: 目录
" (p.\_{page})": "（第{page}页）"
"↑\_p.\_{page}": "↑\_第{page}页"
"Shown with {values}. On the book's site you can choose other values.": "此处取{values}。在本书的网站上可以选择其他取值。"
"This cannot be printed. It is on the book's site:": 此内容无法印出，请到本书的网站上查看：
Picture: 图片
Colophon: 版本说明
"This book was made by ashcore {version}, from the same results as its site. Its values were computed, and its claims were tested, while it was built.":
  "本书由ashcore {version}生成，与网站使用同一批结果。书中的数值在构建时算出，断言也在构建时经过检验。"
"Its source is this commit, of {date}:": "本书的源文件是{date}的这次提交："
"Its source is this commit, of {date}, with changes that were not committed:": "本书的源文件是{date}的这次提交，另有尚未提交的改动："
Its source was not in a git commit.: 本书的源文件不在git提交中。
"To compute every result again and compare it with the site's, run this in the book's source:":
  要重新计算全部结果并与网站比对，请在本书的源码目录中运行：

# Charts, and their descriptions for screen readers
Bar chart: 条形图
Line chart: 折线图
Histogram: 直方图
Heat map: 热力图
Grid of verdicts: 判定网格
Directed graph: 有向图
No data: 没有数据
Count: 计数
no value: 无数值
". ": "。"
", ": "，"
": ": "："
"; ": "；"
"and {n} more": "另有{n}项"
"{y} against {x}": "{y}随{x}的变化"
The line: 折线
"{name} has no data": "{name}没有数据"
"{name} goes from {first} at {start} to {last} at {end}, and stays between {low} and {high}":
  "{name}从{start}处的{first}变到{end}处的{last}，始终介于{low}和{high}之间"
"{low} to under {high}": "{low}至{high}（不含）"
"Nodes: {n}": "节点数：{n}"
"{source} to {target}": "{source}到{target}"
