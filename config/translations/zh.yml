# What the analyses write, in Simplified Chinese. Model-translated.

# Shapes that many texts take
"{first}, {rest}": "{first}、{rest}"
"{low} to {high}": "{low}至{high}"
"{scene} {n}%": "{scene} {n}%"
"{n}% low": "{n}%下限"
"{n}% high": "{n}%上限"
"yes": 是
"no": 否
none: 无
nothing: 无
Nothing: 不变
never: 从未
unknown: 未知

# Names that stay as they are
id: id
seed: seed
params: params
cards: cards
ranges: ranges
count: count
cost: cost
damage: damage
block: block
Python: Python
Node: Node
Chromium: Chromium

# The card game
strike: 打击
heavy: 重击
jab: 刺拳
guard: 防御
Card: 牌
Cards: 牌数
Copies: 张数
Cost: 费用
Damage: 伤害
Block: 格挡
Energy: 能量
Hand: 手牌数
HP: 生命值
Enemy HP: 敌人生命值
Seed: 种子
"Seed {n}": "种子{n}"
Turn: 回合
Gold: 金币
Fight: 战斗
Fights: 场数
Wins: 胜场
Win rate: 胜率
States: 状态数
Verdict: 判定
The deck: 牌组

# The playable game
Enemy: 敌人
You: 你
"Left to draw:": 牌堆剩余：
Your hand: 你的手牌
Undo: 撤销
End turn: 结束回合
Restart: 重开
Copy: 复制
Copied: 已复制
Selected: 已选中
Copy the command that replays this fight: 复制回放这场战斗的命令
Digest: 摘要
"{hp} / {full} HP": "生命 {hp} / {full}"
"{n} Damage": "{n}伤害"
"{n} Block": "{n}格挡"
"costs {cost}": "费用{cost}"
"You win on turn {turn}, with {hp} HP.": "你在第{turn}回合获胜，还剩{hp}点生命。"
"You lose: no turns left.": 你输了：回合已用完。
"You lose: no HP left.": 你输了：生命值已耗尽。
"The enemy hits you for {loss}.": "敌人对你造成了{loss}点伤害。"
The enemy's attack does no harm.: 敌人的攻击没有伤到你。
There is no such card in your hand.: 你手里没有这张牌。
"Not enough energy: {card} costs {cost}.": "能量不足：{card}需要{cost}点。"
"Your {card} deals {damage} and blocks {block}.":
  "你的{card}造成{damage}点伤害，并格挡{block}点。"
"Your {card} deals {damage}.": "你的{card}造成{damage}点伤害。"
"Your {card} blocks {block}.": "你的{card}格挡{block}点。"
"Your {card} does nothing.": "你的{card}没有任何效果。"
"Turn {turn} of {limit}": "第{turn}回合，共{limit}回合"
"attacks for {damage}": "攻击力{damage}"
"block {block}": "格挡{block}"
Choose a card to play.: 请选一张牌打出。
"A seed is a whole number from 1 to {largest}.": "种子须是1到{largest}之间的整数。"

# The appendix
Field: 字段
Meaning: 含义
Parameter: 参数
Value: 取值
"{meaning}. From {low} to {high}.": "{meaning}。取值{low}至{high}。"
"{meaning}. From {low} to {high}. It is {n} if left out.":
  "{meaning}。取值{low}至{high}，省略时为{n}。"
The shuffle used when no other seed is given: 未另给种子时所用的洗牌
The fight's and the expedition's parameters.: 战斗和远征的参数。
The kinds of card, in order before the shuffle.: 各种牌，按洗牌之前的顺序排列。
For a parameter, the lowest and highest value that sweeps and probes try. By default they run from its least valid value to twice its current one. Optional.:
  扫描和探测对某个参数所尝试的最小值和最大值。默认从最小的合法值到当前值的两倍。可省略。
The top level of a spec: 规格的顶层
The player's HP at the start of a fight, and of an expedition: 战斗和远征开始时玩家的生命值
The enemy's HP at the start of a fight: 战斗开始时敌人的生命值
Damage to the player at the end of each turn, before block: 每回合结束时玩家受到的伤害，未计格挡
Energy at the start of each turn: 每回合开始时的能量
The hand is topped up to this many cards each turn: 每回合把手牌补到这么多张
Ending this turn loses the fight: 结束这一回合即告负
Gold that an expedition gains for a fight won: 远征中每赢一场所得的金币
HP that an expedition loses for a fight not won: 远征中每有一场没赢所失去的生命值
The fields of params: params的字段
"The card's name: any text, and no two alike.": 牌名：任意文本，不得重复。
Copies in the deck: 牌组中的张数
Energy paid to play it: 打出它所需的能量
HP that it takes from the enemy: 它扣除敌人的生命值
Damage that it stops at the end of this turn: 它在本回合结束时挡下的伤害
The fields of each card: 每张牌的字段
The book's parameters: 本书的参数
The book's deck: 本书的牌组
Invariant: 不变量
Kind: 类别
Function: 函数
conservation: 守恒
unreachable: 不可达
monotone: 单调
cards are conserved: 牌的总数守恒
damage dealt equals the enemy's loss: 造成的伤害等于敌人的损失
energy stays within its bounds: 能量不越界
block is never negative: 格挡绝不为负
neither HP rises: 双方的生命值都不上升
a rejected action changes nothing: 被拒绝的动作不改变任何东西
What no step of a fight may break: 战斗的任何一步都不得违反的事

# A fight is a function
"can play ({n})": "可以出牌（{n}）"
"must end turn ({n})": "只能结束回合（{n}）"
"won ({n})": "获胜（{n}）"
"lost ({n})": "落败（{n}）"
play: 出牌
end: 结束
ending: 结局
Every state of one fight, merged into phases, with the number of states in each:
  一场战斗的所有状态，按阶段合并，并标出各阶段的状态数
What changes between fights: 各场战斗之间变了什么
Distinct digests: 不同的摘要数
The seed: 种子
One action left out: 少做一个动作
Nothing, but the kernel hides a counter: 不变，但内核藏着一个计数器
Distinct final digests when one input changes, or none: 改变一项输入或全不改变时，最终摘要有多少种

# Output you can read
Turn by turn: 逐回合
"The enemy's HP at the start and after each turn": 开局时和每个回合之后敌人的生命值
start: 开局
End of turn: 回合结束时
The enemy's HP under the fixed strategy, a row for each seed: 固定策略下敌人的生命值，每个种子一行
Chart: 图表
Faults: 错误数
First fault: 第一处错误
As drawn: 原图
A wrong value: 数值写错
A stretched bar: 柱子被拉长
A missing bar: 少一根柱子
"Seed {n}, {turn}: says {drawn}, not {right}": "种子{n}，{turn}：写的是{drawn}，应为{right}"
"Seed {n}, {turn}: wrong height": "种子{n}，{turn}：高度不对"
"Seed {n}, {turn}: no bar": "种子{n}，{turn}：没有柱子"
What reading back finds in the chart, and in spoiled copies of it: 把原图及其损坏的副本读回来，各发现了什么

# What must never happen
Broken in scripts: 脚本中的违反
Broken in search: 搜索中的违反
Steps that break each invariant in the real kernel: 真正的内核中违反各不变量的步数
Planted bug: 埋下的缺陷
Invariant that fires: 触发的不变量
Shortest actions: 最短的动作序列
a draw burns a card: 抽牌时烧掉一张
block adds damage: 格挡会增加伤害
energy carries over: 能量留到下回合
block goes into debt: 格挡变成负数
spare block heals: 多余的格挡会回血
a rejection costs energy: 被拒绝也消耗能量
block stops nothing: 格挡挡不住伤害
What a search finds in each broken kernel: 搜索在每个有缺陷的内核中发现了什么
"Of {n} fights under the fixed strategy, those in which some invariant fires":
  "固定策略的{n}场战斗中，触发了不变量的场数"

# Can it be won?
Cut short by: 中断的原因
Fewest actions: 最少动作数
winnable: 可胜
unwinnable: 不可胜
"depth {n}": "深度{n}"
"{n} states": "{n}个状态"
"{n} seconds": "{n}秒"
One shuffle, searched against different enemies and under different limits:
  同一次洗牌，针对不同的敌人、在不同的上限下搜索
Actions: 动作数
last win: 最后一胜
The fewest actions that win, up to the strongest enemy that the search can beat:
  获胜所需的最少动作数，直到搜索能打倒的最强敌人

# Now play it
Ashdeck, on the book's spec: 使用本书规格的Ashdeck
spec: 规格
kernel: 内核
interface: 界面
styles: 样式
markup: 标记
Bytes: 字节
The size of each part of the playable file: 可玩文件各部分的大小
Page: 页面
Other files named: 引用的其他文件
Spec read back: 读回的规格
The game above: 上面的游戏
whole: 完好
broken: 损坏
With a linked stylesheet: 链接了一个样式表
"A card called </script>, pasted in": "名叫</script>的牌，原样贴入"
The same card, escaped: 同一张牌，经过转义
The file and three variations on it, read back by an HTML parser: 用HTML解析器读回该文件及其三种变体

# One game in two languages
Rejected actions: 被拒绝的动作
Spec: 规格
Differ: 不一致
Won: 胜
Lost: 负
Ongoing: 未结束
book: 本书
odd names: 古怪的名字
few turns: 回合很少
deadly: 致命
huge: 巨大
The fights on which Node differs from Python, and how they all ended in Python:
  Node与Python不一致的战斗，以及所有战斗在Python中的结果
"{n}-bit product": "{n}位乘积"
HP clamped: 生命值被截断
block kept: 格挡被保留
"no win at {n} HP": "{n}点生命不算赢"
one turn more: 多一个回合
ASCII only: 只认ASCII
Mistake: 错误
"Scripts that differ from Python, of {n}": "{n}份脚本中与Python不一致的份数"
Each row is the port with one mistake put in: 每一行是放入了一个错误的移植版

# Let a browser play
Chromium, one action before the end: Chromium中的画面，离结束还差一个动作
Run: 运行
Node's digest: 摘要同Node
Bar and hand right: 血条和手牌正确
Picture changed: 画面有变化
Mouse: 鼠标
Mouse again: 再用鼠标
Touch: 触屏
Keyboard: 键盘
One action short: 少一个动作
Frozen bar: 血条冻结
Invisible page: 页面隐形
Three checks on each run in the browser: 对浏览器中每次运行的三项检查
The real page: 真正的页面
Actions taken: 已做的动作数
Share of the bar filled: 血条填满的比例
The bar's width in Chromium after each action: 每个动作之后血条在Chromium中的宽度

# Is it the same game?
"The digests of each spec's {n} fights, hashed into one for each runtime":
  "每份规格的{n}场战斗的摘要，按运行时各合成一个哈希"
as built: 原样
comment added: 加了注释
rule changed: 改了规则
image linked: 链接了图片
same bytes: 字节相同
same endings: 终局相同
one file: 单个文件
The real page and three altered ones, each compared with Node: 真正的页面和三个改动过的页面，分别与Node比较

# Turning one knob
"The fixed strategy's win rate, inside its {n}% interval": "固定策略的胜率及其{n}%置信区间"
"The win rate moves on only {n} of {all} steps.": "胜率在{all}步中只变了{n}步。"
Mean HP left: 平均剩余生命值
The player's mean HP at the end of the same fights: 同样这些战斗结束时玩家的平均生命值
"Wins out of {n}, the interval of that rate, and the player's mean HP at the end":
  "{n}场中的胜场、胜率的区间，以及玩家最终的平均生命值"

# Cliffs and slopes
Crosses half: 越过一半之处
Values played: 试过的取值数
Where each search found the win rate to cross one half: 各次搜索找到的胜率越过一半之处
fixed strategy: 固定策略
best: 最优
fixed: 固定
random: 随机
as specified: 规格中的取值
"Win rate against {parameter}": "胜率随{parameter}的变化"
The fixed strategy's win rate at each enemyHp that the method played:
  在该方法试过的每个enemyHp上，固定策略的胜率
"Win rates under best, fixed and random play, each inside its {n}% interval":
  "最优、固定和随机玩法的胜率及各自的{n}%置信区间"
Curve: 曲线
"{n}% or more": "{n}%及以上"
Over half: 过半
"{n}% or less": "{n}%及以下"
Width: 宽度
"{parameter}, {kind} play": "{parameter}，{kind}玩法"
The values nearest each crossing at which these shares of the seeds win:
  各穿越点附近，获胜的种子达到这些比例的最近取值
Attack: 攻击力
Play: 玩法
"Each player's wins out of {n}, with the interval of that rate": "每位玩家在{n}场中的胜场及胜率的区间"

# Room for error
"From {parameter} {low} to {high}, wins go from {before} to {after} of {all}.":
  "{parameter}从{low}变到{high}时，{all}场中的胜场从{before}变为{after}。"
steep: 陡峭
gentle: 平缓
Share of the chosen threshold: 相对于所选阈值的比例
Each step that any of the thresholds calls steep, judged under all of them:
  被任一阈值判为陡峭的步，在所有阈值下的判定
Wins before: 之前的胜场
Wins after: 之后的胜场
"Wins out of {n}, and an interval for the share of deals that the step turns":
  "{n}场中的胜场，以及被这一步扭转的牌局比例的区间"

# Feedback loops
The stock of gold, turn by turn: 金币存量的逐回合变化
Gain: 增益
gain: 增益
First step: 第一步
Last step: 最后一步
Final value: 终值
Class: 类别
diverging: 发散
linear: 线性
converging: 收敛
"Three loops over {n} turns, each from {start}": "三个回路各从{start}起步，运行{n}个回合"
The stock of gold at the gain that you chose: 在你所选的增益下的金币存量
"turn {n}": "第{n}回合"
the gain itself: 增益本身
Gain G (‰): 增益G（‰）
The ratio of one turn's gold to the turn before's, on the first turn and on the last:
  第一回合和最后一回合中，金币与上一回合之比

# Delay
Loop: 回路
The opening turns of each loop: 各回路最初的几个回合
balance: 平衡点
Delay: 延迟
delay: 延迟
replacing: 替换型
correcting: 修正型
"The first {n} turns of the {kind} loop, for each delay": "各种延迟下{kind}回路的前{n}个回合"
"The {kind} loop at G = {n}, for each delay": "G = {n}时各种延迟下的{kind}回路"
Reversals: 折返次数
Turns to settle: 稳定所需回合
Peak: 峰值
Shape: 形态
smooth: 平滑
staircase: 楼梯
overshoot: 超调
oscillation: 振荡
The correcting loop at the gain and delay that you chose: 在你所选的增益和延迟下的修正型回路

# Stability
did not settle: 未稳定
in time: 及时
too late: 太迟
unstable: 不稳定
restless: 不停
"Turns to settle for each gain and delay of the {kind} loop": "{kind}回路在各种增益和延迟下稳定所需的回合"
"The verdict on each gain and delay of the {kind} loop": "对{kind}回路各种增益和延迟的判定"
"Gain −{n}%": "增益−{n}%"
"Gain +{n}%": "增益+{n}%"
As set: 原设置
The verdict on some replacing loops, as their gain is nudged each way:
  把增益上下轻推之后，对几个替换型回路的判定
"With a delay of {d}, '{before}' at G = {first} becomes '{after}' at G = {second}.":
  "延迟为{d}时，G = {first}的“{before}”到G = {second}变成了“{after}”。"

# The pace of rewards
Expedition: 远征
Gaps: 间隔
Tail: 尾段
The cards played before each reward, and after the last: 每次奖励之前以及最后一次奖励之后打出的牌数
Each fight of the expedition, with the cards played in it and the gold that it paid:
  远征的每场战斗、其中打出的牌数和所得的金币
"enemy HP +{n} a fight": "敌人生命值每场+{n}"
Gold so far: 累计金币
Cards played: 打出的牌数
Gold over the expedition, and over a gentler one. Each flat stretch is a wait:
  本次远征和一次较平缓的远征中的金币。每段水平线都是一次等待
"The player goes {n} cards in a row with no reward.": "玩家连续打出{n}张牌而没有任何奖励。"

# Frustration
The running total of frustration after each fight: 每场战斗之后挫败感的累计值
frustration budget: 挫败感预算
Frustration: 挫败感
Share left: 剩余比例
What is left of the frustration budget and of the expedition's HP after each fight:
  每场战斗之后，挫败感预算和远征生命值各剩多少
"The budget is crossed at fight {n}, with {hp} HP still in hand.":
  "预算在第{n}场战斗耗尽，此时还有{hp}点生命。"
Per loss: 每次失败
Per rejection: 每次被拒绝
Crossed at fight: 耗尽的场次
HP left: 剩余生命值
"Where a budget of {n} is crossed, with our weights and then with others":
  "按我们的权重和其他权重，{n}点预算在何处耗尽"
What is left of each, with the weights that you chose: 按你所选的权重，两者各剩多少

# Reward against frustration
Measure: 指标
While paid: 有回报期间
Dry: 枯竭期
Up to the budget: 至预算耗尽
Whole run: 全程
Gold per card (‰): 每张牌的金币（‰）
Frustration per card (‰): 每张牌的挫败感（‰）
Difference per card (‰): 每张牌的差值（‰）
Gold per point (‰): 每点挫败感的金币（‰）
The same measures over four spans of one expedition: 同一次远征的四个区段上的同一组指标
Step: 步进
Change: 改动
"fight {n}": "第{n}场"
The crossing for each budget, and each step in enemy HP from one fight to the next:
  在各种预算和敌人生命值的各种步进下，预算耗尽的场次
"At step {n}, a budget from {least} up is never crossed.": "步进为{n}时，{least}点及以上的预算从未耗尽。"
"At step {n}, a budget of {new} in place of {old} moves the crossing from {before} to {after}.":
  "步进为{n}时，预算从{old}改为{new}，耗尽的时刻就从“{before}”变为“{after}”。"
"With a budget of {n}, step {new} in place of {old} moves the crossing from {before} to {after}.":
  "预算为{n}时，步进从{old}改为{new}，耗尽的时刻就从“{before}”变为“{after}”。"

# Kinds of randomness
First draws: 最初几次抽取
How each source begins: 各随机源的开头
uniform: 均匀骰子
weighted: 加权骰子
bag: 洗牌袋
counter: 计数器
Face: 面
"The count of each face in {n} draws from each source": "从每种随机源抽{n}次，各面出现的次数"
Unevenness: 不均匀度
Repeats: 重复
Longest run: 最长连出
Longest absence: 最长缺席
"Each source over {n} draws": "各随机源抽{n}次的表现"
Share of draws: 占抽取次数的比例
even: 均等
Each face's share, from the source that you chose: 你所选的随机源中各面的比例
Share: 比例
Source: 随机源
draws: 抽取次数
Right: 猜中
"Right guesses out of {n}, always naming the face that has come up least":
  "总是猜出现最少的面，{n}次中猜中的次数"

# Variance
Dealt: 发牌
Rolled: 掷骰
Hands: 手数
Kind of hand: 手牌的种类
dud: 烂牌
burst: 爆发
"The same {n} seeds, dealt from the deck and rolled card by card": "同样的{n}个种子，分别从牌组发牌和逐张掷骰"
Mean: 均值
Range: 极差
Dispersion (‰): 离散度（‰）
"Damage in the opening hand over {n} seeds": "{n}个种子的起手伤害"
Exact: 精确值
Seen: 出现次数
Dealt duds: 发牌的烂牌
Rolled duds: 掷骰的烂牌
Dealt bursts: 发牌的爆发
Rolled bursts: 掷骰的爆发
"Duds and bursts among {n} hands, with an interval, beside their exact chance":
  "{n}手牌中的烂牌与爆发及其区间，旁列精确概率"

# Can this parameter go?
fight: 战斗
expedition: 远征
active: 活跃
dormant: 休眠
dead: 失效
Each parameter's verdict in the fight and in the expedition: 每个参数在战斗和远征中的判定
In the fight: 在战斗中
In the expedition: 在远征中
Probes: 探测次数
"dormant, wakes at {n}": "休眠，取{n}时唤醒"
"dead from {low} to {high}": "从{low}到{high}失效"
Each verdict with its evidence, and the probes that it took in both layers:
  各项判定及其证据，以及两层共用的探测次数
Real kernel: 真正的内核
If energy carried over: 若能量留到下回合
Steps that break each invariant under the fixed strategy: 固定策略下违反各不变量的步数
Deleted: 删除的参数
Fight digests moved: 改变的战斗摘要
Expedition digests moved: 改变的远征摘要
"What moved, out of {n} seeds, when a parameter and its rule were deleted":
  "删除一个参数及其规则之后，{n}个种子中有多少发生了变化"

# Few rules, many turns
closure: 闭包
Program: 方案
Programs: 方案数
Missing: 缺少
Reached: 可达
Score (‰): 得分（‰）
Reachable turn programs on each seed, against all that the rules allow:
  每个种子上可达的回合方案，与规则允许的全部方案对比
Turn programs that each seed offers: 每个种子提供的回合方案
Seeds that never offer it: 从不提供它的种子
The programs that some seeds never offer: 某些种子从不提供的方案
Energy refills each turn.: 能量每回合回满。
The hand is topped up each turn.: 手牌每回合补足。
The deck is shuffled once.: 牌组只洗一次。
A card deals its damage and block.: 牌按牌面造成伤害和格挡。
The enemy strikes through block.: 敌人的攻击先由格挡抵消。
A card must be paid for.: 出牌必须付费。
An enemy with no HP is a win.: 敌人的生命值耗尽即获胜。
A card must be in hand to be played.: 只有手里的牌才能打出。
No HP, or no turns, is a loss.: 生命值或回合耗尽即落败。
Cards are conserved.: 牌的总数守恒。
Damage dealt equals the enemy's loss.: 造成的伤害等于敌人的损失。
Energy stays within its bounds.: 能量不越界。
Block is never negative.: 格挡绝不为负。
Reachable turn programs for each energy and hand size: 各种能量和手牌数下可达的回合方案
"energyMax {energy} with handSize {hand} reaches {n} programs; the baseline reaches {baseline}.":
  "energyMax为{energy}、handSize为{hand}时可达{n}个方案；基线可达{baseline}个。"
"At energyMax {n}, no handSize in the grid changes anything.":
  "energyMax为{n}时，网格中的任何handSize都不带来变化。"
Emergence in each cell, with the states searched over all its seeds:
  每一格的涌现性，以及在其所有种子上搜索过的状态数

# The Light at Skerrow: its opening, scenes and endings
The ferry puts you ashore at Skerrow and backs off at once, like a dog that has delivered something it is not proud of. You have three days, a dry pair of socks, and a report for the Board of Lights which somebody has already written. It says that the packet Marigold struck the Teeth last November because the keeper was asleep. It needs only your signature. It lists eleven drowned, and the ninth has your surname.:
  渡船把你放在斯凯罗的岸上，随即退开，像一条叼来了什么不光彩东西的狗。你有三天时间、一双干袜子，还有一份别人早已替你写好的、要呈交灯塔管理局的报告。报告说，邮船“金盏花号”去年十一月撞上利齿礁，是因为守塔人睡着了。它只缺你的签名。上面列着十一名溺亡者，第九个与你同姓。
quay: 码头
office: 港务所
inn: 旅店
ledger: 账簿
pilot: 领航员
widow: 寡妇
stairs: 楼梯
confession: 坦白
causeway: 堤道
door: 门口
kitchen: 厨房
oil store: 油库
lamp room: 灯室
lesson: 学点灯
gallery: 回廊
watch room: 值班室
low water: 退潮
journal: 日志
shed: 棚屋
doors: 挨家讨油
dinner: 晚宴
storm: 风暴
long watch: 漫长的守夜
slip: 船台
morning: 早晨
dawn: 黎明
inquiry: 听证会
last ferry: 末班渡船
sinking: 沉没
truth: 真相
keeper: 守塔人
departure: 离开
silence: 沉默

# Its choices
pay for it: 付钱买
tend the lamp: 照看灯火
speak: 发言
stay: 留下
return the envelope: 退还信封
ask to read it: 请求一读
borrow the launch: 借用汽艇
unlock it: 开锁
say it was not her: 说不是她的错
steer by the chapel: 照着礼拜堂掌舵
ask him how much: 问他出多少
give your name: 报上姓名
try the shed: 去棚屋看看
ask to be shown: 请她示范
shutter the window: 关上护窗板
sit on the stair: 坐在楼梯上
Find a bed first, and something hot.: 先找张床，再吃点热的。
Take your candle and go up.: 拿起蜡烛上楼。
Get out your notebook.: 掏出笔记本。
Shoulder it, in full view of the town.: 当着全镇人的面把它扛上肩。
Wipe your feet.: 擦擦鞋底。
Sit on the floor as though you had always preferred it.: 坐到地板上，仿佛你一向喜欢这样。
Step out on the gallery, since it is on the form.: 既然表格上有这一项，就到回廊上去。
Go in, go down, and do not stop until there is ground.: 进去，下楼，踩到地面之前不要停。
Let the tide close behind you, and stay.: 任潮水在身后合拢，留下来。
Get indoors. You are here to write about a storm, and this is the wrong one.:
  躲进屋里。你是来写一场风暴的，但不是这一场。
Send word that the inspector is still considering, and walk down to the water.:
  捎话说检查员还在斟酌，然后走向水边。
Go aboard, with the last line of the report still blank.: 登船，报告的最后一行仍然空着。
Sit down, so that he is the taller, and say that they do not.: 坐下来，让他显得更高，然后说他们不会。
Promise that his name will go in no report.: 保证他的名字不会写进任何报告。
Leave her to it, and have a look at the room below.: 由她去忙，自己到楼下的房间看看。
Call up the stairs and ask whether you may.: 朝楼上喊一声，问问可不可以。
Put it back with its spine facing out.: 把它书脊朝外放回去。
Leave your bag on the quay, and pick up the groceries.: 把行李留在码头上，拎起那些食品。
Put on the dry socks, and go.: 穿上那双干袜子，出发。
Sign. It is what she wants, and what he wants, and it will not drown anyone twice.:
  签字。她想要这样，他也想要这样，何况谁也不会因此再淹死一回。
Go aboard, and sit on the side that faces away.: 登船，坐在背对着岸的那一侧。
Show her your warrant.: 向她出示你的委任状。
Pour away your brandy and fill the flask.: 倒掉你的白兰地，把酒壶灌满。
Initial the log. A person may have one book to herself.: 在值班记录上草签。一个人总可以有一本只属于自己的册子。
Get to the slip, where Osk is shouting for one more oar.: 赶到船台去，奥斯克正喊着还缺一名桨手。
There is a gap just there, beside the Marigold's mast. You are almost sure.:
  就在那儿，“金盏花号”的桅杆旁边有个缺口。你几乎可以肯定。
Go now, quickly, with the water already feeling at the stones.: 现在就走，要快，海水已经在试探那些石头了。
Take it down while she is upstairs.: 趁她在楼上，把它取下来。
Put her about while there is still a harbour to aim at.: 趁还有港口可以对准，掉转船头。
Stand up. Put what you have on the table, and begin with the oil.: 站起来。把手里的东西摆到桌上，从灯油说起。

# Where the story ends
"The story's scenes, part {n} of {all}": "故事的场景，第{n}部分，共{all}部分"
exact: 精确值
sampled: 抽样值
Share of plays: 占游玩的比例
"Exact and sampled shares of the endings, with the sample's {n}% intervals":
  "各结局的精确比例与抽样比例，附样本的{n}%置信区间"
Plays: 局数
Ending: 结局
"Each ending's exact probability, beside {n} random plays": "每个结局的精确概率，与{n}局随机游玩对照"
Its share: 所占比例
Skew: 偏斜度
Scene: 场景
Ways out: 出路数
Rarest way: 最罕见的出路
The scenes whose ways out are taken unequally, the most skewed first: 出路分配不均的场景，最偏斜的在前

# The ending that nobody can reach
Replay ends in: 回放的终点
A shortest witness for each ending, played back one choice at a time: 每个结局的一份最短见证，逐个选项回放
Edit: 改法
misspelt: 拼错
demanding: 苛刻
lint: 静态检查
random play: 随机游玩
search: 搜索
lost: 已丢失
not seen: 未见到
silent: 未报告
alive: 仍可达
Each edit under lint, random play and the search: 每种改法在静态检查、随机游玩和搜索下的结果

# How high to set the gate
as written: 现在的写法
common: 常见
rare: 罕见
unseen: 未见
trust: 信任
Trust needed: 所需的信任
Probability: 概率
"The exact probability, and the sampled share inside its {n}% interval. The scale is logarithmic, so each line stops where it reaches zero":
  "精确概率，以及抽样比例及其{n}%置信区间。纵轴为对数刻度，所以每条线在降到零处中止"
One play in: 每多少局一次
Chance of no hit: 无一命中的概率
Threshold: 阈值
Hits: 命中
"The exact odds of the keeper ending, and its hits in {n} random plays":
  "“守塔人”结局的精确概率，及其在{n}局随机游玩中的命中次数"
"From a trust threshold of {n}, under {share}% of random plays reach the keeper ending.":
  "信任阈值达到{n}之后，到达“守塔人”结局的随机游玩不足{share}%。"
"From {low} to {high} it can be reached, but none of {n} random plays found it.":
  "从{low}到{high}，它是可达的，但{n}局随机游玩无一找到。"
"From {n}, no play can reach it.": "从{n}起，任何游玩都到不了它。"
your gate: 你的门槛
The ending's exact probability, with the gate where you put it: 把门槛放在你所选的位置时，该结局的精确概率

# The crash that testing misses
Buy a chart: 买一张航道图
Pay him: 付钱给他
Haul it aboard: 把它拉上船
Lie on the roof and walk the boat through: 躺在船顶上，蹬着洞壁把船送过去
Play a hand of cards: 打一把牌
Go back to the boat: 回到船上
Lend him the lantern: 把提灯借给他
Take a bed for the night: 找张床过夜
Show your permit: 出示许可证
Offer her a coin: 递给她一枚硬币
Tell her about your night: 跟她讲讲你这一夜
Look for another way round: 另找一条路绕过去
Last choice: 最后的选项
The choices of the last scene: 最后一幕的选项
On offer if: 出现的条件
Choice: 选项
What follows: 后续
aboard ? permit: 船上有许可证
aboard ? lantern: 船上有提灯
coins > {n}: 硬币多于{n}枚
goodwill > {n}: 好感大于{n}
She reads every word, and opens the gates. You meet the sea with the sun.: 她逐字读完，打开了闸门。你和朝阳一同来到海上。
She is so offended that she lets you through, to be rid of you.: 她气坏了，只想把你打发走，于是放你过闸。
She puts the kettle on. You miss the tide, and find that you do not mind.: 她烧上一壶水。你错过了潮水，却发现自己并不在意。
The side channel is all reeds. You reach the sea on foot, towing your inheritance.: 岔道里长满芦苇。你拖着继承来的船，徒步走到海边。
Outcome: 结果
Chance: 概率
Fewest choices: 最少选择次数
crash: 崩溃
Every way that a play can stop: 一局游玩所有可能的收场
Met at least once: 至少遇到一次
Random play needs many times its usual budget to be fairly sure of one rare crash:
  要较有把握地遇到一次罕见的崩溃，随机游玩所需的局数是通常的许多倍

# Checks, in the list of analyses
every field of a spec is described: 规格的每个字段都有说明
"{device}: Node's digest, and the fight is drawn": "{device}：摘要与Node的相同，战斗也画了出来"
a shortened script ends in another digest: 缩短的脚本得到另一个摘要
"with d = {n}, the replacing loop takes the same values, more slowly":
  "d = {n}时，替换型回路经过同样的值，只是更慢"
every program that play offers is one that the rules allow: 对局提供的每个方案都是规则允许的
every reachable state was visited: 每个可达的状态都访问过了
every play reaches an ending: 每局游玩都会到达某个结局
random play agrees with the exact probabilities: 随机游玩与精确概率相符
it does not agree once 'stay' is always on offer: 一旦“留下”始终可选，两者就不再相符
"the run at G = {n} does what its gain predicts": "G = {n}时的运行与增益的预测一致"
the endings and the crash account for every play: 各个结局加上崩溃，涵盖了所有游玩
no scripted step breaks an invariant: 脚本中没有一步违反不变量
no step from any state found breaks an invariant: 从找到的任何状态出发，没有一步违反不变量
the ledger holds all the expedition's gold: 账上记有远征的全部金币
best play wins every fight that fixed or random play wins: 固定或随机玩法能赢的战斗，最优玩法都能赢
the page names no other file: 页面没有引用其他文件
the spec in the page is the spec that the book measures: 页面里的规格就是本书所度量的规格
"a card called </script> stays a name": "名叫</script>的牌仍然只是一个名字"
the bag never gives a face three times running: 洗牌袋从不连续三次给出同一个面
no face stays away for longer than the rest of one bag and the start of the next:
  任何一个面的缺席都不长于一袋的剩余部分加下一袋的开头
no search was cut: 没有一次搜索被中断
each witness replays to its ending: 每份见证都能回放到它的结局
an ending can be reached from every state: 从每个状态都能到达某个结局
every bar has the value and the height of the HP that it stands for:
  每根柱子的数值和高度都与它所代表的生命值相符
reading back catches each spoiled copy of the chart: 读回检查抓住了图表的每一份损坏副本
Python and Node end every fight alike: 每场战斗在Python和Node中的终局都相同
"the scripts catch a planted mistake: {mistake}": "脚本抓住了埋下的错误：{mistake}"
no fight changes when rewardGold is deleted: 删除rewardGold之后，没有一场战斗改变
no invariant is broken under the fixed strategy: 固定策略下没有不变量被违反
"at step {n}, every card played is in a gap or in the tail": "步进为{n}时，打出的每张牌都属于某个间隔或尾段"
Python, Node and Chromium end every fight alike:
  每场战斗在Python、Node和Chromium中的终局都相同
the page holds the very text that Node ran: 页面里装的正是Node运行的文本
the page names and requests no other file: 页面没有引用或请求其他文件
a stronger enemy never leaves the player more HP: 更强的敌人从不会让玩家剩下更多生命值
the witness wins when it is played back: 回放见证确实能获胜
"every {kind} loop that settles is one that the rule calls stable": "稳定下来的{kind}回路都是判据认为稳定的"
every replay of one seed and script ends in one digest: 同一种子和脚本的每次回放都得到同一个摘要
the kernel imports no clock and no source of chance: 内核没有导入时钟和随机源
the sweep agrees with solving the edited story afresh: 扫描与重新求解修改后的故事结果一致
as written, the keeper ending is not rare: 按现在的写法，“守塔人”结局并不罕见
counting every hand gives the variance that the formula for a finite deck predicts:
  穷举所有手牌所得的方差与有限牌组的公式相符
